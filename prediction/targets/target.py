"""What has to be declared for the pipeline to predict something."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from prediction.arrays import Mask
from prediction.calendar import WorkingDays
from prediction.catalogue import Grid


@dataclass(frozen=True)
class Topic:
    """Features that a person thinks of as one thing, and so are explained together."""

    features: tuple[str, ...]
    facts: tuple[str, ...] = ()  # the features that a reason quotes


@dataclass(frozen=True)
class Target:
    name: str
    outcome: Callable[[pd.DataFrame], pd.Series]  # 1, 0, or NaN where there is none to learn from
    is_pending: Callable[[pd.DataFrame], Mask]
    in_time: Callable[[pd.DataFrame], Mask]  # the records known early enough for anybody to act
    was_helped: Callable[[pd.DataFrame], Mask]  # somebody acted, so the outcome is not the one to predict
    forget_outcomes: Callable[[pd.DataFrame, Mask], pd.DataFrame]
    features: Callable[[pd.DataFrame, Mask, WorkingDays], pd.DataFrame]
    optional_inputs: tuple[str, ...]  # columns checked for having been filled in afterwards
    topics: dict[str, Topic]
    simple_rule: str  # the feature that a hospital could rank by without a model
    crosses: tuple[tuple[str, ...], ...]
    study_only_features: tuple[str, ...]
    study_features: tuple[str, ...]
    race: dict[str, Grid]
    correlates: tuple[str, ...]
    breakdowns: tuple[str, ...]
    fairness_groups: tuple[str, ...]

    def topic_of(self, feature: str) -> str:
        """A hospital's own predictor is a topic by itself."""
        return self._topic_by_feature.get(feature, feature)

    @cached_property
    def _topic_by_feature(self) -> dict[str, str]:
        return {feature: name for name, topic in self.topics.items() for feature in topic.features}
