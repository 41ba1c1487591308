# Written by `make stubs` from the .msg files.
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray
from rosbags.typesys.store import Typestore

DISTRIBUTION: str
TYPESTORE: Typestore
CLASSES: dict[str, Any]

def serialize(message: Any) -> memoryview: ...
def deserialize(data: bytes | memoryview, message_type: Any) -> Any: ...

@dataclass
class Alert:
    header: Header
    kind: str
    reason: str
    danger: str

@dataclass
class Audit:
    prior: float
    evidence: float
    hit_rate: float
    false_alarm_rate: float
    lapsing: float
    wet: float
    icy: float
    grip: float
    camera_health: float
    lidar_health: float
    occluders: int
    can_steer: bool
    options: list[Option]
    action: str
    hazard: str
    constraint: str

@dataclass
class Boundaries:
    header: Header
    left: Boundary
    right: Boundary

@dataclass
class Boundary:
    known: bool
    offset: float
    heading: float
    curvature: float
    curvature_rate: float
    covariance: NDArray[Any]
    reach: float

@dataclass
class CameraInfo:
    header: Header
    height: int
    width: int
    distortion_model: str
    d: NDArray[Any]
    k: NDArray[Any]
    r: NDArray[Any]
    p: NDArray[Any]
    binning_x: int
    binning_y: int
    roi: RegionOfInterest

@dataclass
class CanFrame:
    stamp: Time
    bus: int
    id: int
    extended: bool
    transmitted: bool
    data: NDArray[Any]

@dataclass
class CanFrameArray:
    header: Header
    frames: list[CanFrame]

@dataclass
class Clock:
    clock: Time

@dataclass
class Closures:
    header: Header
    latitudes: NDArray[Any]
    longitudes: NDArray[Any]

@dataclass
class ColorRGBA:
    r: float
    g: float
    b: float
    a: float

@dataclass
class Command:
    curvature: float
    acceleration: float

@dataclass
class CompressedImage:
    header: Header
    format: str
    data: NDArray[Any]

@dataclass
class Decision:
    header: Header
    mode: str
    human: Command
    autonomy: Command
    output: Command
    armed: bool
    intervening: bool
    steer: bool
    control_speed: bool
    warn: bool
    warnings: list[DriverWarning]
    curvature_lower: float
    curvature_upper: float
    collision_probability: float
    clearance: float
    path_length: float
    lost: list[str]
    reason: str
    audit: Audit
    run_token: str

@dataclass
class Detection:
    label: str
    probability: float
    box: NDArray[Any]
    sight: NDArray[Any]

@dataclass
class DetectionArray:
    header: Header
    calibrated: bool
    viewpoint: NDArray[Any]
    detections: list[Detection]

@dataclass
class DiagnosticArray:
    header: Header
    status: list[DiagnosticStatus]

@dataclass
class DiagnosticStatus:
    OK: ClassVar[int]
    WARN: ClassVar[int]
    ERROR: ClassVar[int]
    STALE: ClassVar[int]
    level: int
    name: str
    message: str
    hardware_id: str
    values: list[KeyValue]

@dataclass
class DriverInput:
    SIGNAL_RIGHT: ClassVar[int]
    SIGNAL_OFF: ClassVar[int]
    SIGNAL_LEFT: ClassVar[int]
    header: Header
    curvature: float
    acceleration: float
    wheel_torque: float
    accelerator: float
    brake: float
    turn_signal: int

@dataclass
class DriverWarning:
    kind: str
    side: int
    probability: float

@dataclass
class Duration:
    sec: int
    nanosec: int

@dataclass
class Header:
    stamp: Time
    frame_id: str

@dataclass
class Image:
    header: Header
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: NDArray[Any]

@dataclass
class Imu:
    header: Header
    orientation: Quaternion
    orientation_covariance: NDArray[Any]
    angular_velocity: Vector3
    angular_velocity_covariance: NDArray[Any]
    linear_acceleration: Vector3
    linear_acceleration_covariance: NDArray[Any]

@dataclass
class JointState:
    header: Header
    name: list[str]
    position: NDArray[Any]
    velocity: NDArray[Any]
    effort: NDArray[Any]

@dataclass
class Journal:
    calls: list[str]
    call: NDArray[Any]
    now: NDArray[Any]
    steady: NDArray[Any]
    stamp: NDArray[Any]

@dataclass
class KeyValue:
    key: str
    value: str

@dataclass
class LaserScan:
    header: Header
    angle_min: float
    angle_max: float
    angle_increment: float
    time_increment: float
    scan_time: float
    range_min: float
    range_max: float
    ranges: NDArray[Any]
    intensities: NDArray[Any]

@dataclass
class Marker:
    ARROW: ClassVar[int]
    CUBE: ClassVar[int]
    SPHERE: ClassVar[int]
    CYLINDER: ClassVar[int]
    LINE_STRIP: ClassVar[int]
    LINE_LIST: ClassVar[int]
    CUBE_LIST: ClassVar[int]
    SPHERE_LIST: ClassVar[int]
    POINTS: ClassVar[int]
    TEXT_VIEW_FACING: ClassVar[int]
    MESH_RESOURCE: ClassVar[int]
    TRIANGLE_LIST: ClassVar[int]
    ARROW_STRIP: ClassVar[int]
    ADD: ClassVar[int]
    MODIFY: ClassVar[int]
    DELETE: ClassVar[int]
    DELETEALL: ClassVar[int]
    header: Header
    ns: str
    id: int
    type: int
    action: int
    pose: Pose
    scale: Vector3
    color: ColorRGBA
    lifetime: Duration
    frame_locked: bool
    points: list[Point]
    colors: list[ColorRGBA]
    texture_resource: str
    texture: CompressedImage
    uv_coordinates: list[UVCoordinate]
    text: str
    mesh_resource: str
    mesh_file: MeshFile
    mesh_use_embedded_materials: bool

@dataclass
class MarkerArray:
    markers: list[Marker]

@dataclass
class MeshFile:
    filename: str
    data: NDArray[Any]

@dataclass
class NavSatFix:
    COVARIANCE_TYPE_UNKNOWN: ClassVar[int]
    COVARIANCE_TYPE_APPROXIMATED: ClassVar[int]
    COVARIANCE_TYPE_DIAGONAL_KNOWN: ClassVar[int]
    COVARIANCE_TYPE_KNOWN: ClassVar[int]
    header: Header
    status: NavSatStatus
    latitude: float
    longitude: float
    altitude: float
    position_covariance: NDArray[Any]
    position_covariance_type: int

@dataclass
class NavSatStatus:
    STATUS_UNKNOWN: ClassVar[int]
    STATUS_NO_FIX: ClassVar[int]
    STATUS_FIX: ClassVar[int]
    STATUS_SBAS_FIX: ClassVar[int]
    STATUS_GBAS_FIX: ClassVar[int]
    SERVICE_UNKNOWN: ClassVar[int]
    SERVICE_GPS: ClassVar[int]
    SERVICE_GLONASS: ClassVar[int]
    SERVICE_COMPASS: ClassVar[int]
    SERVICE_GALILEO: ClassVar[int]
    status: int
    service: int

@dataclass
class Navigation:
    header: Header
    turn: str
    road: str
    distance: float
    remaining: float
    speed_limit: float
    at_junction: bool

@dataclass
class ObstacleArray:
    header: Header
    boxes: NDArray[Any]
    free_ranges: NDArray[Any]

@dataclass
class Odometry:
    header: Header
    child_frame_id: str
    pose: PoseWithCovariance
    twist: TwistWithCovariance

@dataclass
class Option:
    action: str
    collision_probability: float
    departure_probability: float
    harm: float
    utility: float

@dataclass
class Packet:
    header: Header
    data: NDArray[Any]

@dataclass
class Parking:
    header: Header
    zones: list[ParkingZone]
    gap_length: float
    gap_side: int

@dataclass
class ParkingZone:
    name: str
    distance: float
    x: float
    y: float

@dataclass
class Path:
    header: Header
    poses: list[PoseStamped]

@dataclass
class Point:
    x: float
    y: float
    z: float

@dataclass
class PointCloud2:
    header: Header
    height: int
    width: int
    fields: list[PointField]
    is_bigendian: bool
    point_step: int
    row_step: int
    data: NDArray[Any]
    is_dense: bool

@dataclass
class PointField:
    INT8: ClassVar[int]
    UINT8: ClassVar[int]
    INT16: ClassVar[int]
    UINT16: ClassVar[int]
    INT32: ClassVar[int]
    UINT32: ClassVar[int]
    FLOAT32: ClassVar[int]
    FLOAT64: ClassVar[int]
    name: str
    offset: int
    datatype: int
    count: int

@dataclass
class Pose:
    position: Point
    orientation: Quaternion

@dataclass
class PoseStamped:
    header: Header
    pose: Pose

@dataclass
class PoseWithCovariance:
    pose: Pose
    covariance: NDArray[Any]

@dataclass
class PoseWithCovarianceStamped:
    header: Header
    pose: PoseWithCovariance

@dataclass
class Quaternion:
    x: float
    y: float
    z: float
    w: float

@dataclass
class RadarTarget:
    id: int
    x: float
    y: float
    closing_speed: float

@dataclass
class RadarTargetArray:
    header: Header
    targets: list[RadarTarget]

@dataclass
class Range:
    ULTRASOUND: ClassVar[int]
    INFRARED: ClassVar[int]
    header: Header
    radiation_type: int
    field_of_view: float
    min_range: float
    max_range: float
    range: float
    variance: float

@dataclass
class RegionOfInterest:
    x_offset: int
    y_offset: int
    height: int
    width: int
    do_rectify: bool

@dataclass
class RoadSigns:
    header: Header
    speed_limit: float
    stop_distance: float

@dataclass
class SteeringBelief:
    header: Header
    curvatures: NDArray[Any]
    probabilities: NDArray[Any]
    mean: float
    modes: list[SteeringMode]
    epistemic_sigma: float
    trust: float
    slowest: float
    fastest: float

@dataclass
class SteeringMode:
    weight: float
    mean: float
    sigma: float
    lower: float
    upper: float
    least: float
    most: float

@dataclass
class StopLine:
    header: Header
    distance: float

@dataclass
class TFMessage:
    transforms: list[TransformStamped]

@dataclass
class Time:
    sec: int
    nanosec: int

@dataclass
class Track:
    id: int
    x: float
    y: float
    yaw: float
    vx: float
    vy: float
    acceleration: float
    length: float
    width: float
    height: float
    covariance: NDArray[Any]
    existence: float
    moving: float
    label: str

@dataclass
class TrackArray:
    header: Header
    tracks: list[Track]

@dataclass
class Transform:
    translation: Vector3
    rotation: Quaternion

@dataclass
class TransformStamped:
    header: Header
    child_frame_id: str
    transform: Transform

@dataclass
class Twist:
    linear: Vector3
    angular: Vector3

@dataclass
class TwistStamped:
    header: Header
    twist: Twist

@dataclass
class TwistWithCovariance:
    twist: Twist
    covariance: NDArray[Any]

@dataclass
class UVCoordinate:
    u: float
    v: float

@dataclass
class Vector3:
    x: float
    y: float
    z: float

@dataclass
class VehicleState:
    header: Header
    mode: str
    state: str
    reason: str
    speed: float
    curvature: float
    steering_enabled: bool
    speed_enabled: bool
    may_steer: bool
    wheel_slip: float
    temperature: float
    wipers: float
    reverse: bool
    cruise_speed: float
