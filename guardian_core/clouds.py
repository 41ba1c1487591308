"""PointCloud2 messages to and from arrays, without a copy where the layout allows."""

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from guardian_core import messages as msg
from guardian_core.errors import InputError
from guardian_core.numeric import Floats

_FIELD_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}
_COLUMNS = ("x", "y", "z", "intensity")
MAX_POINTS = 5_000_000


def cloud_message(header: msg.Header, points: Floats) -> msg.PointCloud2:
    """From (N, 3) positions in metres, or (N, 4) with the intensity last."""
    count, columns = points.shape
    fields = [
        msg.PointField(name, 4 * column, msg.PointField.FLOAT32, 1)
        for column, name in enumerate(_COLUMNS[:columns])
    ]
    data = np.ascontiguousarray(points, "<f4").reshape(-1).view(np.uint8)
    return msg.PointCloud2(header, 1, count, fields, False, 4 * columns, len(data), data, True)


def cloud_points(cloud: msg.PointCloud2) -> Floats:
    """The (N, 3) float32 positions, read-only and perhaps strided. NaNs are kept."""
    count = cloud.width * cloud.height
    if count > MAX_POINTS:
        raise InputError(f"a cloud has {count:,} points; the limit is {MAX_POINTS:,}")
    records = np.empty(0, [(axis, "f4") for axis in "xyz"]) if count == 0 else _records(cloud)
    points = structured_to_unstructured(records, dtype=np.float32).reshape(count, 3)
    points.flags.writeable = False
    return points


def _records(cloud: msg.PointCloud2) -> np.typing.NDArray[np.void]:
    fields = {field.name.lower(): field for field in cloud.fields}
    if not all(axis in fields and fields[axis].datatype in _FIELD_TYPES for axis in "xyz"):
        raise InputError(f"a cloud needs numeric x, y and z fields, and has {', '.join(fields)}")
    order = ">" if cloud.is_bigendian else "<"
    row_step = max(cloud.row_step, cloud.width * cloud.point_step)  # some drivers leave it 0
    try:
        layout = np.dtype(
            {
                "names": list("xyz"),
                "formats": [order + _FIELD_TYPES[fields[axis].datatype] for axis in "xyz"],
                "offsets": [fields[axis].offset for axis in "xyz"],
                "itemsize": cloud.point_step,
            }
        )
        shape, strides = (cloud.height, cloud.width), (row_step, cloud.point_step)
        return np.ndarray(shape, layout, cloud.data, strides=strides)
    except (TypeError, ValueError):
        raise InputError("a cloud's data is shorter than its fields and size say") from None
