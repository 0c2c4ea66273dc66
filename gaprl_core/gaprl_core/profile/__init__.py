"""One YAML file describes a cell. Its fields are declared in this package, once."""

from pathlib import Path

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from gaprl_core.errors import InputError
from gaprl_core.profile.cell import Arm, Camera, Placement, Workspace
from gaprl_core.profile.control import Control, Limits
from gaprl_core.profile.gripper import Gripper
from gaprl_core.profile.learned import Perception, Policy
from gaprl_core.profile.section import Section


class Profile(Section):
    arm: Arm
    gripper: Gripper = Gripper()
    camera: Camera = Camera()
    calibration: Placement
    """The camera's optical frame in the tool frame."""
    workspace: Workspace
    limits: Limits = Limits()
    control: Control = Control()
    perception: Perception = Perception()
    policy: Policy = Policy()


def load_profile(path: Path) -> Profile:
    try:
        return Profile.model_validate(YAML(typ="safe").load(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the path of a profile") from error
    except YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc'])) or 'profile'}: {e['msg']}" for e in error.errors())
        raise InputError(f"{path}: {'; '.join(faults)}") from error
