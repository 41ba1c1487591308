"""PointCloud2 messages to and from arrays, without a copy where the layout allows."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from guardian_core import messages as msg
from guardian_core.errors import InputError
from guardian_core.numeric import Floats
from guardian_core.stamps import seconds

_FIELD_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}
_COLUMNS = ("x", "y", "z", "intensity", "time")
_TIME_FIELDS = ("t", "time", "timestamp", "time_stamp", "time_offset", "offset_time")
LONGEST_TURN = 0.5  # s
MAX_POINTS = 5_000_000


def cloud_message(header: msg.Header, points: Floats) -> msg.PointCloud2:
    """From (N, 3) positions in metres, then perhaps the intensity, then the time in seconds."""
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
    records = _records(cloud, "xyz") if count else np.empty(0, [(axis, "f4") for axis in "xyz"])
    points = structured_to_unstructured(records, dtype=np.float32).reshape(count, 3)
    points.flags.writeable = False
    return points


def point_times(cloud: msg.PointCloud2) -> Floats | None:
    """Seconds from the cloud's stamp to each point, or None where they are absent or all alike.

    Drivers differ in the field's name, its unit and its origin. One turn of a lidar takes about a
    tenth of a second, which shows the unit, and an absolute time is far from zero.
    """
    name = next((it.name.lower() for it in cloud.fields if it.name.lower() in _TIME_FIELDS), None)
    if name is None or not cloud.width * cloud.height:
        return None
    times = _records(cloud, [name])[name].reshape(-1).astype(np.float64)
    first = np.fmin.reduce(times)
    span = np.fmax.reduce(times) - first
    if not span > 0:
        return None
    unit = next((it for it in (1.0, 1e-3, 1e-6, 1e-9) if span * it <= LONGEST_TURN), None)
    if unit is None:
        raise InputError(f"the points' {name} field spans more than one turn in any unit of time")
    origins = (0.0, seconds(cloud.header.stamp))
    origin = next((it for it in origins if abs(first * unit - it) <= LONGEST_TURN), first * unit)
    return np.nan_to_num(times * unit - origin).astype(np.float32)


def _records(cloud: msg.PointCloud2, names: Sequence[str]) -> NDArray[np.void]:
    fields = {field.name.lower(): field for field in cloud.fields}
    if not all(name in fields and fields[name].datatype in _FIELD_TYPES for name in names):
        raise InputError(f"a cloud needs numeric x, y and z fields, and has {', '.join(fields)}")
    order = ">" if cloud.is_bigendian else "<"
    row_step = max(cloud.row_step, cloud.width * cloud.point_step)  # some drivers leave it 0
    try:
        layout = np.dtype(
            {
                "names": list(names),
                "formats": [order + _FIELD_TYPES[fields[name].datatype] for name in names],
                "offsets": [fields[name].offset for name in names],
                "itemsize": cloud.point_step,
            }
        )
        shape, strides = (cloud.height, cloud.width), (row_step, cloud.point_step)
        return np.ndarray(shape, layout, cloud.data, strides=strides)
    except (TypeError, ValueError):
        raise InputError("a cloud's data is shorter than its fields and size say") from None
