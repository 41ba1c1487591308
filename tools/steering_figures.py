"""Measures the shipped steering model for docs/steering.md, and draws that page's plots.

python -m tools.steering_figures RECORDINGS [SPATIAL_MODEL ELEMENT_MODEL]
"""

import itertools
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import roc_auc_score

from guardian.config import load_rig
from guardian.importers.camera_log import Video
from guardian.sim.camera import SimulatedCamera
from guardian.sim.random_roads import junction_pieces, random_road
from guardian.sim.scenario import JunctionKind, Scenario
from guardian.sim.world import World
from guardian.suites.steering import DECISION_POINT
from guardian.training.spoiled import SPOILERS
from guardian_core.camera import CameraGeometry
from guardian_core.car import Steering
from guardian_core.frames import planar_pose
from guardian_core.numeric import Floats, Pixels
from guardian_core.rig import NOMINAL_CAMERA
from perception_node.steering import bins
from perception_node.steering.card import Card
from perception_node.steering.model import SHIPPED, Belief, Network, calibrated
from perception_node.steering.view import view_of

IMAGES = Path(__file__).parents[1] / "docs" / "images"
FIRST_TEST_FRAME = 3120
CHEN_TUNING_FRAMES = 200
UDACITY = CameraGeometry.ideal(NOMINAL_CAMERA)
wheel_angle = np.vectorize(Steering().wheel_angle)


def beliefs(
    model: Path,
    frames: list[Pixels],
    geometry: CameraGeometry = UDACITY,
    calibrated_as: CameraGeometry | None = None,
) -> list[Belief]:
    network, calibration = (
        Network(model),
        Card.load(model).known(calibrated_as or geometry).calibration,
    )
    return [calibrated(network.read(view_of(frame, geometry)), calibration) for frame in frames]


def plot_test_frames(familiar: list[Belief], angles: Floats) -> None:
    _, axes = plt.subplots(figsize=(9, 2.8), layout="constrained")
    frames = FIRST_TEST_FRAME + np.arange(len(angles))
    lower, upper = wheel_angle([(it.modes[0].lower, it.modes[0].upper) for it in familiar]).T
    axes.fill_between(frames, lower, upper, color="tab:green", alpha=0.25, label="90% bounds")
    axes.plot(
        frames, wheel_angle([it.mean for it in familiar]), "tab:green", linewidth=1, label="mean"
    )
    axes.plot(frames, angles, "tab:blue", label="driver")
    axes.set(xlabel="Udacity frame", ylabel="Steering wheel (rad)")
    axes.legend(ncols=3)
    plt.savefig(IMAGES / "steering_udacity.png", dpi=90)


def plot_junctions() -> None:
    _, columns = plt.subplots(2, 3, figsize=(9, 3.2), layout="constrained")
    kinds: tuple[JunctionKind, ...] = ("fork", "t", "crossroads")
    rng, camera = np.random.default_rng(1), load_rig("light").camera
    assert camera
    for kind, (above, below) in zip(kinds, columns.T, strict=True):
        world = World(Scenario(road=random_road(junction_pieces(kind, rng), rng)), rng)
        eye = SimulatedCamera(camera, world, "day", rng)
        frame = eye.capture(
            planar_pose(*world.road.lane_pose(world.road.junctions[0] - DECISION_POINT))
        )
        (belief,) = beliefs(SHIPPED, [frame], eye.geometry)
        above.imshow(frame[:, :, ::-1])
        above.set(xticks=[], yticks=[], title=kind)
        below.plot(bins.CENTRES, belief.probabilities, "k")
        for mode in belief.modes:
            below.axvspan(mode.lower, mode.upper, color="tab:green", alpha=0.25)
        below.set(xlim=(0.1, -0.1), yticks=[], xlabel="Curvature (1/m), left to right")
    plt.savefig(IMAGES / "steering_junctions.png", dpi=90)


def plot_trust(familiar: list[Belief], angles: Floats, strange: dict[str, list[Belief]]) -> None:
    _, (left, right) = plt.subplots(
        1, 2, figsize=(9, 2.8), layout="constrained", width_ratios=(5, 2)
    )
    trusts = {
        name: np.array([it.trust for it in each])
        for name, each in {"familiar": familiar, **strange}.items()
    }
    for name in strange:
        labels = [1] * len(familiar) + [0] * len(strange[name])
        auroc = roc_auc_score(labels, [*trusts["familiar"], *trusts[name]])
        print(f"{name}: AUROC {auroc:.3f}, median trust {np.median(trusts[name]):.2f}")
    left.boxplot(
        list(trusts.values()),
        tick_labels=[name.replace("_", "\n") for name in trusts],
        flierprops={"markersize": 2},
    )
    left.set(ylabel="Trust")
    errors = (wheel_angle([it.mean for it in familiar]) - angles)[np.argsort(trusts["familiar"])]
    quarters = [np.sqrt(np.mean(it**2)) for it in np.array_split(errors, 4)]
    print("RMSE by quarter of trust, lowest first:", np.round(quarters, 3))
    right.bar(["lowest", "2nd", "3rd", "highest"], quarters)
    right.set(xlabel="Familiar frames, by trust", ylabel="RMSE (rad)")
    plt.savefig(IMAGES / "steering_trust.png", dpi=90)


def plot_dropout(models: list[Path], frames: list[Pixels], angles: Floats) -> None:
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 2.8), layout="constrained")
    groups = np.array_split(np.argsort(angles), 8)
    for model in models:
        card, believed = Card.load(model), beliefs(model, frames)
        sigmas = wheel_angle([it.epistemic_sigma for it in believed])
        rmse = np.sqrt(np.mean((wheel_angle([it.mean for it in believed]) - angles) ** 2))
        print(
            f"{card.dropout}: loss {card.learning_curve[-1]}, RMSE {rmse:.3f}, "
            f"sigma {sigmas.mean():.3f}"
        )
        left.plot(
            100 * np.arange(1, len(card.learning_curve) + 1),
            card.learning_curve,
            label=card.dropout,
        )
        right.plot([angles[it].mean() for it in groups], [sigmas[it].mean() for it in groups], "o-")
    left.set(xlabel="Step", ylabel="Cross-entropy", ylim=(2, 3.2))
    left.legend()
    right.set(xlabel="Driver's steering wheel (rad)", ylabel="Epistemic sigma (rad)", ylim=0)
    plt.savefig(IMAGES / "steering_dropout.png", dpi=90)


def main(recordings: Path, *dropout_models: Path) -> None:
    def clip(name: str, first: int) -> list[Pixels]:
        return [
            frame for _, frame in itertools.islice(Video(recordings / name).frames(), first, None)
        ]

    frames, rng = clip("udacity_ch2.mp4", FIRST_TEST_FRAME), np.random.default_rng(1)
    angles = np.loadtxt(
        recordings / "udacity_ch2.csv", delimiter=",", skiprows=1 + FIRST_TEST_FRAME
    )[:, 2]
    familiar = beliefs(SHIPPED, frames)
    strange = {
        name: beliefs(SHIPPED, [spoil(it, rng) for it in frames[::5]])
        for name, spoil in SPOILERS.items()
    }
    chen = CameraGeometry.ideal(NOMINAL_CAMERA.model_copy(update={"width": 454, "height": 256}))
    street = clip("chen_street.mp4", CHEN_TUNING_FRAMES)
    strange["Chen"] = beliefs(SHIPPED, street, chen)
    # Under the Udacity camera's calibration, the card's caution with strange cameras is no help.
    strange["Chen,_as_known"] = beliefs(SHIPPED, street, chen, UDACITY)
    plot_test_frames(familiar, angles)
    plot_junctions()
    plot_trust(familiar, angles, strange)
    if dropout_models:
        plot_dropout(list(dropout_models), frames, angles)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
