from prediction.targets.no_show import NO_SHOW
from prediction.targets.target import Target

TARGETS = {target.name: target for target in (NO_SHOW,)}

__all__ = ["NO_SHOW", "TARGETS", "Target"]
