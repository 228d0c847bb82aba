"""Keras, PyTorch, skorch and the boosters. Each test is skipped without its library."""

import os
from importlib.util import find_spec

import pytest

from followed import FITTED, PEOPLE, REUSED, ROWS, TORCH, followed

os.environ.setdefault("KERAS_BACKEND", "tensorflow" if find_spec("tensorflow") else "torch")

CARRIED = {ROWS, PEOPLE}
WINDOWS = "A, B, a, b = train_test_split(X, y, random_state=0)\n"
BEFORE = {
    "keras": """\
import keras
def net():
    m = keras.Sequential([keras.Input((24,)), keras.layers.Dense(1, activation="sigmoid")])
    m.compile("sgd", "binary_crossentropy", metrics=["accuracy"])
    return m
def fit(m, *data, epochs=1, **more): return m.fit(*data, epochs=epochs, verbose=0, **more)
def test(m, *data): return m.evaluate(*data, verbose=0)[1]
stop = keras.callbacks.EarlyStopping(restore_best_weights=True)
""",
    "torch": TORCH,
    "skorch": TORCH
    + """\
from skorch import NeuralNetClassifier, callbacks, dataset, helper
X = X.astype("float32")
def wrapped(module, **more):
    more.update(criterion=nn.CrossEntropyLoss, max_epochs=2, verbose=0)
    return NeuralNetClassifier(module, **more)
""",
    "lightgbm": """\
import lightgbm as lgb
quiet = {"verbose": -1, "objective": "binary", "num_iterations": 3, "num_threads": 1}
def boost(): return lgb.LGBMClassifier(**quiet)
""",
    "xgboost": """\
import xgboost as xgb
def boost(**more): return xgb.XGBClassifier(n_estimators=3, **more)
""",
    "catboost": """\
import catboost
def boost(**more):
    return catboost.CatBoostClassifier(3, verbose=0, allow_writing_files=False, **more)
""",
}
BEFORE["tensorflow"] = "import tensorflow as tf\n" + BEFORE["keras"]

# A script that sets `said` must have that score reported.
SCRIPTS = {
    "keras: window split": (WINDOWS + "m = net(); fit(m, A, a); said = test(m, B, b)", {PEOPLE}),
    "keras: only a history": (
        "order = np.random.permutation(300)\n"
        "said = fit(net(), X[order], y[order], epochs=2, validation_split=0.2)"
        ".history['val_accuracy'][-1]",
        {PEOPLE},
    ),
    "keras: watched, and compared by hand": (
        "m = net(); fit(m, X[tr], y[tr], epochs=3, validation_data=(X[te], y[te]))\n"
        "said = np.mean((m.predict(X[te], verbose=0)[:, 0] > 0.5) == y[te])",
        set(),
    ),
    "keras: stopped on the test set": (
        "m = net(); fit(m, X[tr], y[tr], validation_data=(X[te], y[te]), callbacks=[stop])\n"
        "said = test(m, X[te], y[te])",
        {REUSED},
    ),
    "keras: stopped within training": (
        "m = net(); fit(m, X[tr], y[tr], validation_split=0.2, callbacks=[stop])\n"
        "said = test(m, X[te], y[te]); test(m, X[tr], y[tr])",
        set(),
    ),
    "keras: validation people scored last": (
        "m = net(); A, V, a, v = X[tr[50:]], X[tr[:50]], y[tr[50:]], y[tr[:50]]\n"
        "fit(m, A, a, validation_data=(V, v), callbacks=[stop])\n"
        "said = test(m, X[te], y[te]); test(m, V, v)",
        set(),
    ),
    "keras: a checkpoint on the test set": (
        "save = keras.callbacks.ModelCheckpoint('best.keras', save_best_only=True)\n"
        "fit(net(), X[tr], y[tr], epochs=2, validation_data=(X[te], y[te]), callbacks=[save])\n"
        "said = test(keras.models.load_model('best.keras'), X[te], y[te])",
        {REUSED},
    ),
    "keras: built outside the loop": (
        "m = net()\nfor a, b in folds: fit(m, X[a], y[a]); test(m, X[b], y[b])",
        CARRIED,
    ),
    "keras: weights reset": (
        "m = net(); first, every = m.get_weights(), []\n"
        "for a, b in folds:\n"
        "    m.set_weights(first); fit(m, X[a], y[a]); every += [test(m, X[b], y[b])]\n"
        "said = np.mean(every)",
        set(),
    ),
    "keras: a sequence": (
        WINDOWS
        + """
class Batches(keras.utils.Sequence):
    def __init__(self, A, a): super().__init__(); self.A, self.a = A, a
    def __len__(self): return 3
    def __getitem__(self, at): return self.A[at::3], self.a[at::3]
said = fit(net(), Batches(A, a), validation_data=Batches(B, b)).history["val_accuracy"][-1]""",
        {PEOPLE},
    ),
    "keras: a generator, and a callback that tests": (
        WINDOWS
        + """
m = net(); look = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: test(m, B, b))
feed = ((A[at % 3 :: 3], a[at % 3 :: 3]) for at in range(99))
fit(m, feed, steps_per_epoch=3, callbacks=[look])""",
        {PEOPLE},
    ),
    "keras: an autoencoder on all rows": (
        """
inputs = keras.Input((24,)); code = keras.layers.Dense(12)(inputs)
m = keras.Model(inputs, keras.layers.Dense(24)(code)); m.compile("sgd", "mse"); fit(m, X, X)
cross_val_score(KNN(), keras.Model(inputs, code).predict(X, verbose=0), y, cv=folds)""",
        set(),
    ),
    "keras: features learned on all rows": (
        """
inputs = keras.Input((24,)); code = keras.layers.Dense(12)(inputs)
m = keras.Model(inputs, keras.layers.Dense(1)(code)); m.compile("sgd", "mse"); fit(m, X, y)
cross_val_score(KNN(), keras.Model(inputs, code).predict(X, verbose=0), y, cv=folds)""",
        {FITTED},
    ),
    "keras: called": (WINDOWS + "m = net(); fit(m, A, a); m(B)", {PEOPLE}),
    "keras: a model of two inputs, within another": (
        """
def inputs(): return [keras.Input((24,)), keras.Input((24,))]
own = inputs(); inner = keras.Model(own, keras.layers.Dense(1)(keras.layers.add(own)))
own = inputs(); m = keras.Model(own, inner(own)); m.compile("sgd", "mse")
fit(m, [X[tr], X[tr]], y[tr]); m([X[te], X[te]])""",
        set(),
    ),
    "tensorflow: zipped, then cut between people": (
        "slices = tf.data.Dataset.from_tensor_slices\n"
        "data = tf.data.Dataset.zip((slices(X), slices(y))).batch(25)\n"
        "m = net(); fit(m, data.take(8)); said = test(m, data.skip(8))",
        set(),
    ),
    "tensorflow: datasets": (
        "def data(at): return tf.data.Dataset.from_tensor_slices((X[at], y[at]))\n"
        "m = net(); fit(m, data(tr).shuffle(99).batch(32).prefetch(1))\n"
        "said = test(m, data(te).batch(32))",
        set(),
    ),
    "tensorflow: generators": (
        WINDOWS
        + """
spec = tf.TensorSpec((24,), tf.float32), tf.TensorSpec((), tf.int64)
def data(A, a): return tf.data.Dataset.from_generator(lambda: zip(A, a), output_signature=spec)
m = net(); fit(m, data(A, a).batch(32)); said = test(m, data(B, b).batch(32))""",
        {PEOPLE},
    ),
    "tensorflow: a compiled call": (
        "m = net(); fit(m, X[tr], y[tr]); tf.function(lambda A: m(A))(X[te][:2]); m(X[te])",
        set(),
    ),
    "tensorflow: shuffled anew, then cut": (
        "data = tf.data.Dataset.from_tensor_slices((X, y)).shuffle(300).batch(30)\n"
        "m = net(); fit(m, data.take(7)); test(m, data.skip(7))",
        CARRIED,
    ),
    "torch: compared by hand": (
        "m = net(); train(m, loader(X[tr], y[tr])); said = test(m, loader(X[te], y[te])) / len(te)",
        set(),
    ),
    "torch: batches that the loop shifts": (
        "shifted = ((a.roll(3, 1) * a.roll(1, 1), b) for a, b in loader(X[tr], y[tr]))\n"
        "m = net(); train(m, shifted, 1); test(m, loader(X[te], y[te]))",
        set(),
    ),
    "torch: without a loader": (
        "m = net(); train(m, loader(X[tr], y[tr])); y_test = torch.tensor(y[te])\n"
        "said = (m(torch.tensor(X[te]).float()).argmax(1) == y_test).float().mean()",
        set(),
    ),
    "torch: metrics of each batch": (
        """
from sklearn.metrics import accuracy_score
m = net(); optimiser = torch.optim.SGD(m.parameters(), 0.05)
for a, b in loader(X[tr], y[tr]):
    out = m(a); accuracy_score(b, out.argmax(1))
    optimiser.zero_grad(); nn.CrossEntropyLoss()(out, b).backward(); optimiser.step()
with torch.no_grad():
    right = [accuracy_score(b, m(a).argmax(1)) * len(b) for a, b in loader(X[te], y[te])]
    said = sum(right) / 100""",
        set(),
    ),
    "torch: the best epoch kept": (
        """
m, said = net(), 0
for epoch in range(4):
    train(m, loader(X[tr], y[tr]), 1); accuracy = test(m, loader(X[te], y[te])) / len(te)
    if accuracy > said: said = accuracy""",
        {REUSED},
    ),
    "torch: the best epoch by other people": (
        """
m, best = net(), 0
for epoch in range(4):
    train(m, loader(X[tr[50:]], y[tr[50:]]), 1); accuracy = test(m, loader(X[tr[:50]], y[tr[:50]]))
    if accuracy >= best: best = accuracy; torch.save(m.state_dict(), "best")
m.load_state_dict(torch.load("best")); said = test(m, loader(X[te], y[te])) / len(te)""",
        set(),
    ),
    "skorch: a class": (
        "m = wrapped(net)\nsaid = np.mean([m.fit(X[a], y[a]).score(X[b], y[b]) for a, b in folds])",
        set(),
    ),
    "skorch: one module for all folds": (
        "m = net()\nfor a, b in folds: wrapped(m).fit(X[a], y[a]).predict(X[b])",
        CARRIED,
    ),
    "skorch: cross-validated": (
        "said = cross_val_score(wrapped(net()), X, y, cv=folds).mean()",
        set(),
    ),
    "skorch: stopped on the test set": (
        "split = helper.predefined_split(dataset.Dataset(X[te], y[te]))\n"
        "m = wrapped(net, train_split=split, callbacks=[callbacks.EarlyStopping()])\n"
        "said = m.fit(X[tr], y[tr]).score(X[te], y[te])",
        {REUSED},
    ),
    "lightgbm: watched": (
        "said = boost().fit(X[tr], y[tr], eval_set=[(X[te], y[te])]).score(X[te], y[te])",
        set(),
    ),
    "lightgbm: stopped on the test set": (
        "data = lgb.Dataset(X[tr], y[tr]); sets = [data, lgb.Dataset(X[te], y[te])]\n"
        "m = lgb.train(quiet, data, valid_sets=sets, callbacks=[lgb.early_stopping(1)])\n"
        "said = np.mean((m.predict(X[te]) > 0.5) == y[te])",
        {REUSED},
    ),
    "lightgbm: carried in a file": (
        "start = None\nfor a, b in folds:\n"
        "    m = boost().fit(X[a], y[a], init_model=start); m.predict(X[b])\n"
        "    start = 'model'; m.booster_.save_model(start)",
        CARRIED,
    ),
    "lightgbm: its own folds": ("lgb.cv(quiet, lgb.Dataset(X, y), nfold=2)", {PEOPLE}),
    "xgboost: window split": (
        WINDOWS + "xgb.train({}, xgb.DMatrix(A, a), 3).predict(xgb.DMatrix(B))",
        {PEOPLE},
    ),
    "xgboost: saved and loaded": (
        "boost().fit(X[tr], y[tr]).save_model('m.json'); m = boost(); m.load_model('m.json')\n"
        "said = m.score(X[te], y[te])",
        set(),
    ),
    "xgboost: stopped on the test set": (
        "m = boost(early_stopping_rounds=1)\n"
        "m.fit(X[tr], y[tr], eval_set=[(X[te], y[te])]).predict(X[te])",
        {REUSED},
    ),
    "xgboost: carried": (
        "m = None\nfor a, b in folds:\n"
        "    m = boost().fit(X[a], y[a], xgb_model=m and m.get_booster()); m.predict(X[b])",
        CARRIED,
    ),
    "xgboost: its own folds": ("xgb.cv({}, xgb.DMatrix(X, y), 2, folds=folds)", set()),
    "catboost: pools": (
        "said = boost().fit(catboost.Pool(X[tr], y[tr])).score(catboost.Pool(X[te], y[te]))",
        set(),
    ),
    "catboost: its best round, by default": (
        "boost().fit(X[tr], y[tr], eval_set=(X[te], y[te])).predict(X[te])",
        {REUSED},
    ),
    "catboost: carried": (
        "m = None\nfor a, b in folds: m = boost().fit(X[a], y[a], init_model=m); m.predict(X[b])",
        CARRIED,
    ),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_framework_is_followed(name):
    library = name.partition(":")[0]
    pytest.importorskip(library)
    code, leaks = SCRIPTS[name]
    seen = followed(code, BEFORE[library])
    assert (seen.leaks, seen.lost) == (leaks, [])
    assert seen.account.tests
    if "said" in seen.names:
        assert seen.reported["value"] == pytest.approx(float(seen.names["said"]))


def test_explaining_a_model_with_shap_is_no_test():
    pytest.importorskip("shap")
    seen = followed(
        "m = KNN().fit(X[tr], y[tr]); m.score(X[te], y[te])\n"
        "import shap; shap.Explainer(m.predict_proba, X[:3])(X[:2], max_evals=50)"
    )
    assert (seen.leaks, seen.lost, seen.account.tests) == (set(), [], 1)


def test_a_network_that_was_trained_elsewhere_is_not_cleared():
    pytest.importorskip("torch")
    seen = followed("cross_val_score(KNN(), X, y, cv=folds); test(net(), loader(X, y))", TORCH)
    assert seen.lost == ["Sequential was trained where watch did not see it"]


def test_a_dataset_from_an_unknown_step_is_not_cleared():
    pytest.importorskip("tensorflow")
    code = "data = tf.data.Dataset.from_tensor_slices((X, y)).shard(2, 0).batch(32)\n"
    seen = followed(code + "m = net(); fit(m, X[tr], y[tr]); test(m, data)", BEFORE["tensorflow"])
    assert seen.lost == ["watch could not read these rows"]


def test_keras_can_be_asked_for_the_predictions_behind_its_score():
    pytest.importorskip("keras")
    code = SCRIPTS["keras: stopped on the test set"][0]
    score = followed(code, BEFORE["keras"], wants_predictions=True).judgement.scores[-1]
    assert (score.predicted == score.true).mean() == pytest.approx(score.value)
