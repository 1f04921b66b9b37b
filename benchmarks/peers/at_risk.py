"""Who will fail or withdraw? LightGBM on summaries of the coursework so far, trained on 2013 and tested on 2014.

at_risk.py DATA/logs/oulad-risk [DAY]
"""

import sys

import lightgbm
import pandas as pd
from sklearn.metrics import brier_score_loss, roc_auc_score

students = pd.read_csv(f"{sys.argv[1]}/students.csv.gz", index_col="student")
log = pd.read_csv(f"{sys.argv[1]}/log.csv.gz").query(f"time < {sys.argv[2] if sys.argv[2:] else 60}")
summaries = log.groupby("student").agg(
    count=("correct", "size"), mean=("correct", "mean"), least=("correct", "min"), last=("correct", "last"),
    late=("days_late", "mean"), latest=("days_late", "max"), time=("time", "max"),
).reindex(students.index).fillna({"count": 0})  # fmt: skip
known = students[["module", "education", "attempts", "credits"]].astype({"module": "category", "education": "category"})
train, y = students.cohort == 2013, students.at_risk == "yes"
for name, x in {"log alone": summaries, "with the students' columns": summaries.join(known)}.items():
    model = lightgbm.LGBMClassifier(n_estimators=150, learning_rate=0.03, num_leaves=6, verbose=-1).fit(
        x[train], y[train]
    )
    p = model.predict_proba(x[~train])[:, 1]
    print(f"{name}: AUC {roc_auc_score(y[~train], p):.4f}, Brier {brier_score_loss(y[~train], p):.4f}")
