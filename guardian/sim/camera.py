"""The rendered camera."""

import math

import cv2
import numpy as np

from guardian.sim.ground import look_up
from guardian.sim.look import DASHED, DOUBLE, Bgr, Look, choose_look
from guardian.sim.raycast import BLUE, GRAIN, GREEN, NO_BOX, RED, Fan, rotate
from guardian.sim.scenario import Weather
from guardian.sim.world import World
from guardian_core.camera import CameraGeometry
from guardian_core.numeric import Floats, Ints, Pixels, kernel
from guardian_core.rig import Camera

TEXELS = 256  # a power of two, so that textures wrap with a mask
WHITE = (0.92, 0.92, 0.92)
FACE_LIGHT = (0.8, 1.0, 1.15)
HORIZON = 260.0  # m at which the ground gives way to the hills


class SimulatedCamera:
    def __init__(
        self, camera: Camera, world: World, weather: Weather, rng: np.random.Generator
    ) -> None:
        self.geometry = CameraGeometry.ideal(camera)
        self._world, self._rng, self._mount = world, rng, camera.mount.matrix()
        self._look = choose_look(world.road, weather, rng)
        self._texture = _tiling_noise(rng)
        self._noise = rng.standard_normal(TEXELS**2, np.float32) * self._look.noise
        (focal, _, centre_x), (_, _, centre_y), _ = self.geometry.intrinsics
        left = (np.arange(camera.width) - centre_x) / focal
        up = (centre_y - np.arange(camera.height)) / focal
        self._fan = Fan(np.arctan(left), (up / np.hypot(1, left)[:, None]).astype(np.float32))

    def capture(self, body_to_world: Floats) -> Pixels:
        pose = body_to_world @ self._mount
        boxes = self._world.look_from(pose[0, 3], pose[1, 3])
        runs, hits = self._fan.cast(pose, boxes)
        ground = self._world.ground
        image = np.empty((self.geometry.height, self.geometry.width, 3), np.uint8)
        noise = np.roll(self._noise, self._rng.integers(len(self._noise)))
        rays = (self._fan.azimuths, self._fan.slopes, runs, hits)
        scene = (boxes, ground.cells, ground.corner, self._texture)
        _shade(image[:, ::-1], pose, rays, scene, self._look, noise)
        for sign in sorted(self._world.signs, key=lambda it: -math.dist(it.pose[:2], pose[:2, 3])):
            sign.paint(image, runs[::-1].T, pose, self.geometry, self._look)
        if self._look.gloss:
            self._spatter(image)
        return image

    def _spatter(self, image: Pixels) -> None:
        """Raindrops on the windscreen."""
        size = image.shape[1] // 24
        for row, column in self._rng.integers(image.shape[:2], size=(8, 2)):
            drop = image[row : row + size, column : column + size]
            drop[:] = cv2.blur(drop, (size, size))


def _tiling_noise(rng: np.random.Generator) -> Floats:
    """(TEXELS, TEXELS) of smooth noise between -0.5 and 0.5 that repeats without a seam."""
    frequencies = np.hypot(*np.meshgrid(np.fft.rfftfreq(TEXELS), np.fft.fftfreq(TEXELS)))
    spectrum = np.fft.rfft2(rng.standard_normal((TEXELS, TEXELS))) / (frequencies + 0.02) ** 1.5
    noise = np.fft.irfft2(spectrum)
    return np.clip(noise / (5 * noise.std()), -0.5, 0.5).astype(np.float32)


@kernel
def _shade(
    image: Pixels,
    pose: Floats,
    rays: tuple[Floats, Floats, Floats, Ints],
    scene: tuple[Floats, Floats, Floats, Floats],
    look: Look,
    noise: Floats,
) -> None:
    azimuths, slopes, runs, hits = rays
    boxes, cells, corner, texture = scene
    height, width, _ = image.shape
    pixel_angle = azimuths[width // 2] - azimuths[width // 2 - 1]
    heading = math.atan2(pose[1, 0], pose[0, 0])
    for column in range(width):
        cos, sin = math.cos(azimuths[column]), math.sin(azimuths[column])
        bearing = (heading + azimuths[column]) / math.tau * TEXELS
        skyline = look.hill_height * (0.6 + _texel(texture, 4 * bearing, 0.0))
        beam = look.headlights * (0.15 + 0.85 * cos**8)
        for row in range(height):
            dx, dy, dz = rotate(pose, cos, sin, slopes[column, row])
            to_ground = -pose[2, 3] / dz if dz < 0 else np.inf
            run = min(to_ground, runs[column, row], HORIZON)
            x, y = pose[0, 3] + run * dx, pose[1, 3] + run * dy
            light = look.daylight + beam * 400 / (400 + run * run)
            if hits[column, row] != NO_BOX and run < to_ground:
                box, face = divmod(hits[column, row], 3)
                grain = _texel(texture, 6 * (x + y), 6 * (pose[2, 3] + run * dz))
                light *= FACE_LIGHT[face] * (1 + 2 * boxes[box, GRAIN] * grain)
                colour = (boxes[box, BLUE], boxes[box, GREEN], boxes[box, RED])
            elif run < HORIZON:
                detail = 15 / (15 + run)
                grain = _texel(texture, 14 * x, 14 * y) * detail
                patch = _texel(texture, 2 * x + 6 * grain, 2 * y - 6 * grain) + 0.2 * grain
                blur = run * pixel_angle * (1 + run * abs(sin) / 3)
                colour = _ground_colour(cells, x - corner[0], y - corner[1], blur, grain, look)
                colour = _mix(colour, look.haze, look.gloss * (1 - detail) * (0.6 + patch))
                light *= 1 - look.shade * _unit(8 * (look.shade_cover - 0.5 - patch))
            elif dz < skyline:
                colour = look.hills
                light *= 1 + _texel(texture, 12 * bearing, 480 * dz)
            else:
                colour, run, light = _mix(look.haze, look.sky, _unit(3 * dz)), 0.0, look.daylight
            fog = run / (run + look.visibility)
            speckle = noise[(column * height + row) & (len(noise) - 1)]
            lit = _mix(_dimmed(colour, light), _dimmed(look.haze, look.daylight), fog)
            image[row, column, 0] = int(255 * _unit(lit[0] + speckle))
            image[row, column, 1] = int(255 * _unit(lit[1] + speckle))
            image[row, column, 2] = int(255 * _unit(lit[2] + speckle))


@kernel
def _ground_colour(cells: Floats, x: float, y: float, blur: float, grain: float, look: Look) -> Bgr:
    """The colour of a patch of ground `blur` metres across."""
    distance = look_up(cells, x, y, 0)
    verge = _dimmed(look.verge, 1 - 1.5 * grain)
    if distance > look.edge + blur:
        return verge
    colour = _dimmed(look.surface, 1 - 2 * look.surface_grain * grain)
    white = _line(distance - look.half_width, blur, look)
    if distance < look.half_width - 1 and look_up(cells, x, y, 3) > 0.99:
        left = abs(look_up(cells, x, y, 1))
        dash = 1.0 if _fraction(look_up(cells, x, y, 2) / look.dash_period) < 0.4 else 0.0
        if distance < 1.2:
            centre = _line(
                left - (look.line_width if look.centre_style == DOUBLE else 0), blur, look
            )
            centre *= dash if look.centre_style == DASHED else 1.0
            colour = _mix(colour, look.centre_colour, centre)
        else:
            from_divider = (_fraction(distance / look.lane_width + 0.5) - 0.5) * look.lane_width
            white = dash * _line(from_divider, blur, look)
    return _mix(_mix(colour, WHITE, white), verge, _unit((distance - look.edge) / blur + 0.5))


@kernel
def _line(offset: float, blur: float, look: Look) -> float:
    """How much of a pixel a line covers, `offset` metres from its middle."""
    overlap = min((look.line_width + blur) / 2 - abs(offset), look.line_width)
    return look.paint * _unit(overlap / blur)


@kernel
def _texel(texture: Floats, u: float, v: float) -> float:
    return texture[math.floor(u) & (TEXELS - 1), math.floor(v) & (TEXELS - 1)]


@kernel
def _dimmed(colour: Bgr, light: float) -> Bgr:
    return colour[0] * light, colour[1] * light, colour[2] * light


@kernel
def _mix(a: Bgr, b: Bgr, share: float) -> Bgr:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@kernel
def _fraction(value: float) -> float:
    return value - math.floor(value)  # `% 1` calls a slow library function


@kernel
def _unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)
