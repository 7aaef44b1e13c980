"""scikit-learn's bundled tables."""

import pandas as pd

from evoframe.tables.files.sheet import Sheet

TARGETS = {
    "iris": "species",
    "wine": "cultivar",
    "breast_cancer": "diagnosis",
    "digits": "digit",
    "diabetes": "progression",
}


def builtin_sheet(name: str) -> Sheet:
    from sklearn import datasets

    if name == "diabetes":
        bundle = datasets.load_diabetes(as_frame=True, scaled=False)
        target = bundle.target
    else:
        bundle = getattr(datasets, f"load_{name}")(as_frame=True)
        target = pd.Categorical.from_codes(bundle.target, [str(label) for label in bundle.target_names])
    return Sheet(bundle.data.assign(**{TARGETS[name]: target}))
