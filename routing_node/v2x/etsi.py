"""The numbers and ASN.1 definitions of ETSI's ITS messages."""

from pycrate_asn1dir import ITS_CAM_2, ITS_DENM_3, ITS_IS

VERSION = 2
DENM, CAM, SPATEM, MAPEM = 1, 2, 4, 5
DEFINITIONS = {
    CAM: ITS_CAM_2.CAM_PDU_Descriptions.CAM,
    DENM: ITS_DENM_3.DENM_PDU_Descriptions.DENM,
    SPATEM: ITS_IS.SPATEM_PDU_Descriptions.SPATEM,
    MAPEM: ITS_IS.MAPEM_PDU_Descriptions.MAPEM,
}
VEHICLE_CONTAINER = "basicVehicleContainerHighFrequency"

EPOCH = (
    1_072_915_200 - 5
)  # the Unix time of 2004, less the leap seconds that ETSI has counted since
CAM_WRAP, TIMESTAMP_WRAP = 2**16 / 1000, 2**42 / 1000  # s
PER_DEGREE = 10_000_000
CM_PER_SIGMA = 245  # an ellipse holds 95%
