from prediction.encoding import OneHotEncoder, RateEncoder
from prediction.methods import blend, race, study
from prediction.methods.method import Method

METHODS = {
    "default": Method(
        lambda target: RateEncoder(target.crosses, target.study_only_features), race.fit_part, blend.combine
    ),
    "study": Method(lambda target: OneHotEncoder(target.study_features), study.fit_part, study.combine),
}
