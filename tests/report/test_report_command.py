import gzip
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from simloss.cli.main import main
from simloss.report.figures import embeddings
from simloss.report.loading import from_store
from simloss.store.store import Store

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def put_embedded(put):
    def put_embedded(mean=0.8):
        rng = np.random.default_rng(0)
        arrays = {
            "embeddings": rng.normal(size=(12, 3)).astype(np.float16),
            "embedding_targets": np.arange(12) % 2,
            "curve_held_out": rng.random((10, 1, 5)),
        }
        put("mnist", "ce", mean, arrays=arrays)

    return put_embedded


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_an_empty_store_points_to_the_reference(capsys):
    assert main(["report"]) == 1
    assert "--from results/reference" in capsys.readouterr().err


def test_a_folder_that_is_no_reference_is_refused(tmp_path, capsys):
    assert main(["report", "--from", str(tmp_path)]) == 1
    assert "not a reference folder" in capsys.readouterr().err


def test_the_pages_open_with_the_users_loss_link_to_files_that_exist_and_keep_names_as_text(
    put, locations
):
    name = "<img src=x>$a_$"
    for dataset in ("first", "second"):
        put(dataset, "ce", 0.7, protocol="fair")
        put(dataset, name, 0.8, protocol="fair")
    bound = {"psed_train": -0.3, "psed_test": -0.2, "psed_bound": 50.0}
    put("pima", "ce_psed", variant="loss.kernel=rbf", study="bound", extra=bound)
    assert main(["report"]) == 0
    folder = locations.results / "report"
    pages = {path.name: path.read_text() for path in folder.glob("*.html")}
    front = pages["index.html"]
    assert front.index("&lt;img src=x&gt;$a_$ is better than CE") < front.index("paper_psed.html")
    assert "make reproduce-table1" in pages["paper_psed.html"]
    for own, page in pages.items():
        assert name not in page
        for file, anchor in re.findall(r'<\w+ [^>]*(?:href|src)="(?!data:)([^"#]*)#?([^"]*)', page):
            assert (folder / (file or own)).is_file()
            assert not anchor or f'id="{anchor}"' in pages[file or own]
    assert (folder / "tables/psed_bound.csv").read_text().endswith(",-0.3,-0.2,0.1,50,500\n")
    assert "Protocol psed\\_paper: " in (folder / "tables/psed_bound.tex").read_text()
    assert not (folder / "tables/psed_table1.csv").exists()


def test_a_reference_rebuilds_the_same_tables_and_numbers_without_store_or_torch(
    put, put_embedded, properties_run, locations, tmp_path, capsys
):
    put_embedded()
    put("sonar", "gl_g", model="svc", protocol="gl_paper", settings={"gamma_s": 0.1})
    Store(locations.results).put(properties_run)
    main(["export"])
    exported = capsys.readouterr().out
    reference, again = tmp_path / "reference", tmp_path / "again"
    assert main(["report", "--write-reference", str(reference)]) == 0
    assert gzip.decompress((reference / "scores.csv.gz").read_bytes()).decode() == exported

    shutil.rmtree(locations.results)
    script = (
        "import sys; from simloss.cli.main import main; "
        "assert main(sys.argv[1:]) == 0; assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    names = ["psed_table2", "psed_table2_tsne", "psed_figure2", "gl_table3", "methods"]
    arguments = ["report", "--from", str(reference), "--out", str(again), "--only", *names]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    rebuilt = {k: v for k, v in contents(again).items() if not k.endswith((".pdf", ".png"))}
    assert len(rebuilt) == 10 and rebuilt.items() <= contents(reference).items()
    assert not any(str(tmp_path).encode() in data for data in contents(reference).values())


def test_merging_replaces_a_cell_and_its_reduced_runs_and_takes_no_smoke_or_local_run(
    put, locations, tmp_path, capsys, no_papers
):
    command = ["report", "--write-reference", str(tmp_path / "reference")]
    options = {"model": "cnn_cifar", "protocol": "gl_paper", "metrics": ("accuracy",)}
    put("cifar10", "ce", [0.1], **options)
    put("cifar10", "ce", [0.6], budget="cpu", origin="stand-in", **options)
    put("cifar10", "gl_g", [0.2], **options)
    main(command)
    shutil.rmtree(locations.results)
    put("cifar10", "ce", [0.3], **options)
    put("cifar10", "gl_q", [0.4], budget="smoke", **options)
    put("mine", "ce", [0.5], variant="dataset.path=/home/someone/mine.csv", **options)
    main(command)
    _, *lines = (
        gzip.decompress((tmp_path / "reference/scores.csv.gz").read_bytes()).decode().splitlines()
    )
    assert [line.split(",")[3::8] for line in lines] == [["ce", "0.3"], ["gl_g", "0.2"]]

    (tmp_path / "reference/runs.csv").write_text("run\nabc\n")
    assert main(["report", "--from", str(tmp_path / "reference")]) == 1
    assert "damaged" in capsys.readouterr().err


def test_tsne_is_cached_and_sample_images_come_only_from_a_store(
    put_embedded, locations, tmp_path, monkeypatch
):
    pictures = [np.zeros((8, 8, 3), np.uint8)] * 2
    monkeypatch.setattr("simloss.data.images.samples.sample_images", lambda *_: pictures)
    put_embedded()
    main(["report", "--only", "psed_table2_tsne", "psed_table2_samples"])
    samples = locations.results / "report/figures/psed_table2_samples.png"
    assert samples.is_file()

    monkeypatch.setattr(embeddings, "project", None)
    assert main(["report", "--write-reference", str(tmp_path / "reference")]) == 0
    assert not list((tmp_path / "reference").rglob("*samples*"))


def test_a_report_removes_its_own_leftovers_and_nothing_else(put, locations, no_papers):
    cell = put("mine", "ce", protocol="fair")
    main(["report"])
    tables = locations.results / "report/tables"
    (tables / "notes.md").write_text("mine")
    assert list(tables.glob("sweep_fair_full*"))
    Store(locations.results).path(cell).unlink()
    put("mine", "ce", protocol="fair", budget="cpu")
    main(["report"])
    assert not list(tables.glob("sweep_fair_full*"))
    assert (tables / "notes.md").is_file()


def test_runs_on_an_earlier_version_of_a_file_are_left_out(make_run, locations, capsys):
    store = Store(locations.results)
    for loss, day, checksum in (("ce", 1, "old"), ("ce_sed", 2, "new"), ("ce_psed", 3, "new")):
        run = make_run("mine", loss, variant="dataset.path=mine.csv")
        run.data["checksum"], run.provenance["created"] = checksum, f"2026-01-0{day}"
        store.put(run)
    assert set(from_store(store).runs["loss"]) == {"ce_sed", "ce_psed"}
    assert "left out mine mlp3 ce (" in capsys.readouterr().err
