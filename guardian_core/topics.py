"""Every topic of the stack: its name, its type and how it is delivered."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from guardian_core import messages as msg

M = TypeVar("M")


@dataclass(frozen=True)
class Topic(Generic[M]):
    name: str
    type: type[M]
    depth: int = 10
    """Messages queued for a busy subscriber. 1 where each is much work: it takes the newest."""
    from_driver: bool = False
    """Subscribed best-effort, which matches any publisher that a sensor's driver may use."""
    latched: bool = False
    recorded: bool = True

    @property
    def type_name(self) -> str:
        return self.type.__msgtype__  # type: ignore[attr-defined]

    def __reduce__(self) -> tuple[Any, ...]:
        """Our message classes are made at run time, so another process is told only their name."""
        return _rebuilt, (self.type_name, {**vars(self), "type": None})

    def renamed(self, name: str) -> "Topic[M]":
        return replace(self, name=name)


def _rebuilt(type_name: str, fields: dict[str, Any]) -> Topic[Any]:
    fields["type"] = msg.TYPESTORE.types[type_name]
    return Topic(**fields)


# From sensor drivers, the simulator or a bag. `inputs` in the configuration renames them.
RAW_IMAGE = Topic("/camera/image_raw", msg.Image, depth=1, from_driver=True)
RAW_COMPRESSED_IMAGE = Topic("/camera/compressed", msg.CompressedImage, depth=1, from_driver=True)
RAW_CAMERA_INFO = Topic("/camera/camera_info", msg.CameraInfo, from_driver=True)
RAW_POINTS = Topic("/lidar/points", msg.PointCloud2, depth=1, from_driver=True)
RAW_SCAN = Topic("/scanner/scan", msg.LaserScan, from_driver=True)
RAW_RANGE = Topic("/ultrasound/range", msg.Range, from_driver=True)
RAW_OTHER_IMAGE = Topic("/other_camera/image_raw", msg.Image, depth=1, from_driver=True)
RAW_OTHER_COMPRESSED_IMAGE = Topic(
    "/other_camera/compressed", msg.CompressedImage, depth=1, from_driver=True
)
RAW_WHEEL_ODOMETRY = Topic("/wheels/odometry", msg.Odometry, from_driver=True)
RAW_WHEEL_JOINTS = Topic("/wheels/joint_states", msg.JointState, from_driver=True)
RAW_IMU = Topic("/imu/data", msg.Imu, from_driver=True)
RAW_FIX = Topic("/gnss/fix", msg.NavSatFix, from_driver=True)
RAW_VELOCITY = Topic("/velocity", msg.TwistStamped, from_driver=True)
RAW_PACKETS = Topic("/v2x/received", msg.Packet, depth=100, from_driver=True)

# Checked by sensor_node. They repeat the raw topics, so runs do not record them.
FRONT_IMAGE = Topic("/sensors/front_image", msg.Image, depth=1, recorded=False)
FRONT_FORMAT = Topic("/sensors/front_format", msg.Image, latched=True, recorded=False)  # no pixels
POINTS = Topic("/sensors/points", msg.PointCloud2, depth=1, recorded=False)
NEAR_POINTS = Topic("/sensors/near_points", msg.PointCloud2, depth=1, recorded=False)
IMU = Topic("/sensors/imu", msg.Imu, recorded=False)
FIX = Topic("/sensors/fix", msg.NavSatFix, recorded=False)
VELOCITY = Topic("/sensors/velocity", msg.TwistStamped, recorded=False)

STEERING_BELIEF = Topic("/steering/belief", msg.SteeringBelief)
OBSTACLES = Topic("/obstacles", msg.ObstacleArray, depth=1, recorded=False)
FREE_SPACE = Topic("/free_space", msg.LaserScan, recorded=False)
LANE = Topic("/lane", msg.Boundaries)
ROAD_EDGES = Topic("/road_edges", msg.Boundaries)
SIGNS = Topic("/objects/signs", msg.RoadSigns)
PARKING = Topic("/parking", msg.Parking)
MAP_ORIGIN = Topic("/map/origin", msg.NavSatFix, latched=True)
DETECTIONS = Topic("/objects/detections", msg.DetectionArray)
MAP_POSE = Topic("/map/pose", msg.PoseWithCovarianceStamped)
MAP_CORRIDOR = Topic("/map/corridor", msg.Path, latched=True)
ROUTE = Topic("/route", msg.Path, latched=True)
GOAL = Topic("/route/goal", msg.NavSatFix)
GOAL_POSE = Topic("/goal_pose", msg.PoseStamped)
NAVIGATION = Topic("/route/navigation", msg.Navigation)
CLOSURES = Topic("/v2x/closures", msg.Closures, latched=True)
REPORTED_TRACKS = Topic("/v2x/tracks", msg.TrackArray)
STOP_LINE = Topic("/v2x/stop_line", msg.StopLine)
SENT_PACKETS = Topic("/v2x/sent", msg.Packet)
ODOMETRY = Topic("/odometry", msg.Odometry)
FILTERED_FIX = Topic("/fix/filtered", msg.NavSatFix)
TRACKS = Topic("/tracks", msg.TrackArray)
DRIVER_INPUT = Topic("/driver/input", msg.DriverInput)
VEHICLE_STATE = Topic("/vehicle/state", msg.VehicleState)
CAN_FRAMES = Topic("/can/frames", msg.CanFrameArray)
RADAR_TARGETS = Topic("/radar/targets", msg.RadarTargetArray)
DECISION = Topic("/decision", msg.Decision)

# Each is repeated every HEARTBEAT_PERIOD, so that its silence shows a dead process.
HEARTBEAT_PERIOD = 0.1  # s
ALERT = Topic("/vehicle/alert", msg.Alert)
SOUND = Topic("/alarm/sound", msg.Alert)
RECORDING = Topic("/recorder/heartbeat", msg.Header, recorded=False)

FITNESS_PERIOD = 0.5  # s
FITNESS = Topic("/doctor/findings", msg.DiagnosticArray)

BOOKMARK = Topic("/bookmarks", msg.Header)
JOURNAL = Topic("/journal", msg.Journal, depth=50)

TF = Topic("/tf", msg.TFMessage, depth=100)
TF_STATIC = Topic("/tf_static", msg.TFMessage, latched=True)
DIAGNOSTICS = Topic("/diagnostics", msg.DiagnosticArray, depth=100)  # every node reports at once
CLOCK = Topic("/clock", msg.Clock, depth=1, recorded=False)

VIZ_SCENE = Topic("/viz/scene", msg.MarkerArray, depth=1)
VIZ_CAMERA = Topic("/viz/camera", msg.Image, depth=1, recorded=False)
VIZ_SURROUND = Topic("/viz/surround", msg.Image, depth=1, recorded=False)
VIZ_LEFT_MIRROR = Topic("/viz/left_mirror", msg.Image, depth=1, recorded=False)
VIZ_RIGHT_MIRROR = Topic("/viz/right_mirror", msg.Image, depth=1, recorded=False)


def is_output(name: str) -> bool:
    """Whether a topic of a sensor's type is the stack's own, and so never an input."""
    ours = FILTERED_FIX, ODOMETRY, FREE_SPACE, MAP_ORIGIN, GOAL, SENT_PACKETS
    return name in (it.name for it in ours) or name.startswith(("/sensors/", "/viz/"))
