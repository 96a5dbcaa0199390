import json
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from simloss.data import table, text
from simloss.data.dataset import View, load
from simloss.errors import ConfigError, DataError, DataUnavailableError

FILES = ["model.safetensors", "modules.json", "vocab.txt"]
NOTES = [f"note, {'very ' * n}long" for n in range(30)]


@pytest.fixture
def extractor(tmp_path, monkeypatch):
    """A model's folder, and a library whose embedding of a text is its length and its spaces."""
    (folder := tmp_path / "model").mkdir()
    for file in FILES:
        (folder / file).write_text("[]")
    model = SimpleNamespace(encode=lambda texts, **_: [[len(t), t.count(" ")] for t in texts])
    library = SimpleNamespace(SentenceTransformer=lambda *_, **__: model)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    return folder


def test_a_text_follows_the_other_features_and_is_embedded_once(people, provide, extractor):
    with_notes = people.assign(note=["NA", "", *NOTES[2:]])
    source, dataset = provide(with_notes, text="Note", extractor=str(extractor))
    np.testing.assert_array_equal(dataset.inputs[:, :-2], provide(people)[1].inputs)
    assert dataset.inputs[:, -2].tolist() == [*map(len, with_notes.note)]
    np.testing.assert_array_equal(table.encode(with_notes[5:], dataset.schema), dataset.inputs[5:])
    del sys.modules["sentence_transformers"].SentenceTransformer
    assert provide(with_notes, text="Note", extractor=str(extractor))[0] == source


def test_the_checksum_covers_the_texts_and_the_weights(people, provide, extractor):
    def provided(notes):
        return provide(people[["outcome"]].assign(note=notes), text="note", extractor=extractor)

    (first, dataset), (edited, _) = provided(NOTES), provided(NOTES[::-1])
    (extractor / "model.safetensors").write_bytes(b"other weights")
    assert len({first.checksum, edited.checksum, provided(NOTES)[0].checksum}) == 3
    with pytest.raises(DataError, match="have changed"):
        table.encode(pd.DataFrame({"note": NOTES}), dataset.schema)


def test_a_new_file_may_be_one_column_of_texts(people, extractor, tmp_path):
    notes = pd.DataFrame({"note": NOTES})
    schema = table.from_frame(notes, people.outcome, text="note", extractor=extractor).schema
    (tmp_path / "new.csv").write_text('Note\nI lost it\n"Yes, please"\nNo, thank you\n')
    assert table.encode(tmp_path / "new.csv", schema)[:, 0].tolist() == [9, 11, 13]


def test_equal_texts_are_copies(people, extractor):
    notes = pd.DataFrame({"note": [*NOTES[:29], NOTES[3].upper()]})
    dataset = table.from_frame(notes, people.outcome, text="Note", extractor=str(extractor))
    assert dataset.originals.tolist() == [*range(29), 3]


@pytest.mark.parametrize(
    ("file", "content"),
    [("2_Dense/pytorch_model.bin", ""), ("modules.json", json.dumps([{"type": "mine.Module"}]))],
)
def test_pickles_and_a_models_own_code_are_refused(people, provide, extractor, file, content):
    (extractor / file).parent.mkdir(exist_ok=True)
    (extractor / file).write_text(content)
    with pytest.raises(DataError, match="no code of its own"):
        provide(people.assign(note=NOTES), text="note", extractor=str(extractor))


@pytest.mark.parametrize("file", FILES)
def test_a_part_of_a_model_is_refused(extractor, locations, file):
    (extractor / file).unlink()
    with pytest.raises(DataError, match="must be a sentence-transformers model"):
        text.describe("note", extractor, locations)


def test_an_extractor_without_a_text_is_refused(people, provide):
    with pytest.raises(ConfigError, match=r"dataset\.text=COLUMN"):
        provide(people, extractor="any")


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "classes", "parts"),
    [
        ("banking77", 77, {"train": 10003, "test": 3080}),
        ("clinc150", 150, {"train": 15000, "validation": 3000, "test": 4500}),
    ],
)
def test_the_built_in_sets_have_their_official_parts(
    built_in, locations, extractor, name, classes, parts
):
    config = built_in(name, extractor=str(extractor))
    dataset = load(config, View(), locations)
    assert {part: len(rows) for part, rows in dataset.parts.items()} == parts
    assert len(dataset.classes) == len(set(dataset.targets[dataset.parts["test"]])) == classes


@pytest.mark.slow
def test_a_real_model_puts_like_texts_together(locations):
    try:
        column = text.describe("note", None, locations)
    except DataUnavailableError:
        pytest.skip("all-MiniLM-L6-v2 is not in the Hugging Face cache")
    texts = ["I lost my card", "My card has gone missing", "What is the exchange rate?"]
    lost, missing, rate = text.embed(texts, column, locations)
    assert lost.shape == (384,) and lost @ missing > 0.7 > 0.3 > lost @ rate
