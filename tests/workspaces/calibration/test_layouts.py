"""Prediction files as tools and people write them: each is read rightly, or asked about."""

import ast
import json
import re
import shlex

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

from helpers.arrays import approx
from helpers.class_files import PETS, P, Z, table
from helpers.class_files import Y as PET
from scoreviz import InputError, check_scores
from scoreviz.core.errors import NeedsChoice
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration.reading.dataset import require_map
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile
from scoreviz.workspaces.calibration.scene import Source

RANDOM = np.random.default_rng(5)
ROW = np.arange(400)
T = RANDOM.normal(0, 2, 400).round(4)
Q = expit(T)
Y = (RANDOM.random(400) < Q).astype(int)
CUT, SURE, PAIR = (T > 0).astype(int), np.maximum(Q, 1 - Q), np.c_[1 - Q, Q]
AGE, SEX = RANDOM.integers(18, 90, 400), RANDOM.integers(0, 2, 400)
FARE, OTHER = RANDOM.gamma(2, 20, 400).round(2), expit(T + RANDOM.normal(size=400))
TEXT = np.array([f"review {k}, fine" for k in RANDOM.permutation(400)])
TOP, CAT_DOG, MOOD = Z.argmax(axis=1), np.array(["cat", "dog"]), np.array(["NEGATIVE", "POSITIVE"])

TWO = {  # each gives the probability Q, or its logit, of the labels Y
    "y_true,y_prob": [Y, Q],
    "label,score": [Y, T],
    "id,target,prediction": [ROW + 1000, Y, Q],
    "p_cat,p_dog,label": [PAIR, CAT_DOG[Y]],
    "p_cat,p_dog,target": [PAIR, Y],
    "cat,dog,species": [PAIR, CAT_DOG[Y]],
    "prob_pos,prob_neg,label": [PAIR[:, ::-1], Y],
    "No,Yes,Churn": [PAIR, np.array(["No", "Yes"])[Y]],
    "prob_False,prob_True,actual": [PAIR, Y == 1],
    "prob_0,prob_1,label": [PAIR, 2 * Y - 1],
    "predict,p0,p1,response": [CUT, PAIR, Y],
    "y_true,y_pred,y_prob": [Y, CUT, Q],
    "y_true,y_pred,y_score,correct": [Y, CUT, T, Y == CUT],
    "y_true,y_pred,prob_0,prob_1,confidence": [Y, CUT, PAIR, SURE],
    "label,logit_0,logit_1": [Y, -T / 2, T / 2],
    "fold,oof,is_fraud": [ROW % 2, Q, Y],
    "image_id,kfold,target,pred": [TEXT, ROW % 3, Y, Q],
    "age,sex,fare,outcome,pred_prob": [AGE, SEX, FARE, Y, Q],
    "credit_score,income,prob_default,default": [AGE * 9, FARE, Q, Y],
    "age,bmi,risk_score,died": [AGE, FARE, Q, Y],
    "y,prob,prob_lower,prob_upper": [Y, Q, Q * 0.9, Q**0.9],
    "label,prob,log_loss,threshold": [Y, Q, -np.log(np.where(Y, Q, 1 - Q)), ROW * 0 + 0.5],
    "label,pred_prob,true_prob": [Y, Q, OTHER],
    "Survived,prediction_label,prediction_score": [Y, CUT, SURE],
    "question,gold,pred,confidence": [TEXT, MOOD[Y], MOOD[CUT], SURE],
    "pred,confidence,correct": [SEX, Q, Y],
    "label,label_name,score": [Y, MOOD[Y], Q],
    "model,dataset,true,proba": [["xgb"] * 400, ["test"] * 400, Y, Q],
    "Wahrscheinlichkeit,Ergebnis": [Q, np.array(["nein", "ja"])[Y]],
    "apache_score,risk,died": [AGE, Q, Y],
    "sand,silt,clay,prob,label": [P, Q, Y],
    "x,y,label,prob": [FARE, FARE[::-1], Y, Q],
    "Obs,y,P_1": [ROW + 1, Y, Q],
    "ground_truth,score,user_rating": [Y, Q, AGE % 5],
    "is_test,label,probability,weight": [SEX, Y, Q, FARE],
}
SEVERAL = {  # each gives the probabilities P, or their logits, of the labels PET
    "label,pred,conf,p0,p1,p2": [PET, TOP, P.max(axis=1), P],
    "id,class_0,class_1,class_2,target": [ROW, P, PET],
    "y_true,y_pred,y_prob_0,y_prob_1,y_prob_2": [PET, TOP, P],
    "file,true_label,pred_label,dog,cat,bird": [TEXT, PETS[PET], PETS[TOP], P],
    "prob.dog,prob.cat,prob.bird,truth,response": [P, PETS[PET], PETS[TOP]],
    "class_0,class_1,class_2,confidence,label": [P, P.max(axis=1), PET],
    "label,entropy,proba_0,proba_1,proba_2": [PET, FARE, P],
    "true_0,true_1,true_2,pred_0,pred_1,pred_2": [np.eye(3)[PET], P],
    "dog,cat,bird,dog_pred,cat_pred,bird_pred": [np.eye(3, dtype=int)[PET], P],
}
ASKED = {  # and the options of which one is offered, and gives the scores Q of the labels Y
    "label,logit,prob": ([Y, T, Q.round(4)], "--score logit"),
    "label,logit_0,logit_1,p_0,p_1": ([Y, -T / 2, T / 2, PAIR.round(4)], "--score 'logit_*'"),
    "label,prob_0,prob_1,score": ([Y, PAIR, Q], "--score score"),
    "text,p_spam,kind": ([TEXT, Q, np.array(["ham", "spam"])[Y]], "--positive spam"),
    "label,target,score": ([Y, Y, Q], "--label label"),
    "label,xgb,lgbm": ([Y, Q, OTHER], "--score xgb"),
    "label,xgb_prob,lr_score": ([Y, Q, OTHER], "--score xgb_prob"),
    "label,fold_0,fold_1": ([Y, OTHER, Q], "--score fold_1"),
    "label,score_0,score_1": ([Y, FARE - 30, T], "--score score_1"),
    "label,a,b": ([Y, -T / 2, T / 2], "--score b-a"),
    "sex,died,prob": ([SEX, Y, Q], "--label died"),
    "label,target,prob": ([SEX, Y, Q], "--label target"),
    "label,survived,score": ([CUT, Y, Q], "--label survived"),
    "Survived,Label,Score": ([Y, CUT, SURE], "--predicted Label"),
    "label,score,true_label": ([MOOD[CUT], SURE, MOOD[Y]], "--label true_label"),
    "label,pred,p_correct": ([Y, CUT, SURE * 1.1 - 0.1], "--predicted pred"),
    "kind,prob": ([CAT_DOG[Y], Q], "--positive dog"),
    "status,prob": ([Y + 1, Q], "--positive 2"),
    "prob_0,prob_1,kind": ([PAIR, CAT_DOG[Y]], "--classes cat,dog"),
    "p_home,p_away,home_win": ([PAIR[:, ::-1], Y], "--classes 1,0"),
    "label,percent": ([Y, 100 * Q], "--using identity:scale=0.01"),
    "label,pct_0,pct_1": ([Y, 100 * PAIR], "--score pct_1"),
    "label,odds": ([Y, np.exp(T)], "--using none"),
    "label,stars": ([Y, (Q * 5).round() - 2], "--using none"),
}


def write(tmp_path, header, columns):
    path = tmp_path / "scores.csv"
    path.write_text(table(*((header if k == 0 else "", each) for k, each in enumerate(columns))))
    return path


def read(path, **roles):
    dataset = ScoreFile(Source(path, **roles), Progress()).read(Progress())
    require_map(dataset)
    return dataset


@pytest.mark.parametrize("header", TWO)
def test_two_classes_need_no_question(tmp_path, header):
    dataset = read(write(tmp_path, header, TWO[header]))
    assert (dataset.y == Y).all()
    assert dataset.scores == approx(Q if dataset.scores.min() >= 0 else T)


@pytest.mark.parametrize("header", SEVERAL)
def test_several_classes_need_no_question(tmp_path, header):
    dataset = read(write(tmp_path, header, SEVERAL[header]))
    assert (dataset.y == PET).all()
    assert (dataset.scores if dataset.scores.min() >= 0 else softmax(dataset.scores, 1)) == approx(
        P
    )


def suggestions(message):
    return [shlex.split(each) for each in re.search(r"Use (--.*)\.$", message)[1].split(", or ")]


@pytest.mark.parametrize("header", ASKED)
def test_every_suggested_option_works(run, tmp_path, header):
    columns, right = ASKED[header]
    path = write(tmp_path, header, [each[:120] for each in columns])

    def results(options, depth):
        """The JSON at the end of each chain of suggestions. No option is asked for twice."""
        code, out, errors = run("check", path, *options, "--json")
        if code == 0:
            return [json.loads(out)]
        assert depth and not {each[0] for each in suggestions(errors)} & set(options), errors
        first = next(each for each in suggestions(errors) if len(each) > 1)
        return results([*options, *first], depth - 1)

    offered = suggestions(run("check", path)[2])
    assert shlex.split(right) in offered
    for option in offered:
        (found,) = results(option, 2)
        if option == shlex.split(right) and not re.search("stars|correct", header):
            assert found["auc"] == approx(roc_auc_score(Y[:120], Q[:120]))


@pytest.mark.parametrize(
    ("scores", "labels"),
    [
        (Q, CAT_DOG[Y]),
        (100 * Q, Y),
        (Q, np.where(ROW % 20, Y, 0.5)),
        (P, PETS[PET]),
        (Z, np.where(ROW % 20, PET, -100)),
    ],
    ids=["positive", "using", "draws", "classes", "filler"],
)
def test_every_suggested_keyword_works(scores, labels):
    with pytest.raises(InputError, match="Use ") as asked:
        check_scores(scores, labels)
    offered = [each.split("=", 1) for each in str(asked.value).split("Use ")[1][:-1].split(", or ")]
    rows = [check_scores(scores, labels, **{k: ast.literal_eval(v)}).rows for k, v in offered if v]
    assert rows and set(rows) <= {400, 380}


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("text,label,score", [TEXT, MOOD[CUT], SURE]),
        ("id,target", [ROW, Q]),
        ("id,prediction,probability", [ROW, CUT, Q]),
        ("age,fare,survived", [AGE, FARE, Y]),
        ("x0,x1,x2,label", [Z, PET]),
        ("height,weight_kg,width,length,label", [FARE, FARE / 2, Z[:, :2], PET]),
        ("price,prediction", [FARE, FARE + T]),
        ("y_true,y_pred", [FARE, FARE + T]),
        ("toxic,insult,toxic_prob,insult_prob", [Y, SEX, Q, OTHER]),
        ("label,top1_prob,top2_prob,top3_prob", [PET, -np.sort(-P)]),
        ("label,p_0,p_1", [Y, Q, OTHER]),
        ("label,p_dog,p_cat,p_bird", [(PET == 1) * 1, P]),
        ("true_label,label,score", [PET, TOP, P.max(axis=1)]),
        ("label,prob", [PET, P[:, 0]]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_table_that_could_be_misread_gets_no_verdict(tmp_path, header, columns):
    with pytest.raises(NeedsChoice):
        read(write(tmp_path, header, columns))


def test_a_confidence_in_percent_is_not_the_positive_class_s_probability(tmp_path):
    with pytest.raises(InputError, match="not a confidence from 0 to 1"):
        read(write(tmp_path, "label,pred,confidence", [Y, CUT, 100 * SURE]), using="none")


def test_columns_of_other_types_are_passed_over(tmp_path):
    others = {"blob": [b"\xff"] * 400, "tags": [["a"]] * 400, "wait": ROW.astype("m8[ms]")}
    pl.DataFrame({**others, "kind": Y, "p": Q}).write_parquet(tmp_path / "a.parquet")
    assert (read(tmp_path / "a.parquet").y == Y).all()


def test_gaps_in_two_files_of_one_column_shift_no_row(tmp_path):
    scores, labels = Q.astype(str), Y.astype(str)
    scores[1], labels[4] = "", ""
    (tmp_path / "p.csv").write_text("\n".join(["p", *scores, "", ""]))
    (tmp_path / "y.csv").write_text("\n".join(["y", *labels, "", "", ""]))
    dataset = read(tmp_path / "p.csv", label_file=tmp_path / "y.csv")
    assert dataset.skipped == 2 and (dataset.y == np.delete(Y, [1, 4])).all()
    assert dataset.scores == approx(np.delete(Q, [1, 4]))
