"""Images that lie in one folder for each class."""

import os
import re
from pathlib import Path

from simloss.data.images.collection import Collection, Labels
from simloss.data.images.decoding import EXTENSIONS, open_image
from simloss.errors import DataError

# As in train, Training, seg_train, valid or test_set.
_PARTS = {
    part: re.compile(rf"(^|[\W_])({words})(set|data)?($|[\W_])", re.IGNORECASE)
    for part, words in (
        ("train", "train|training"),
        ("validation", "val|valid|validation|dev"),
        ("test", "test|testing"),
    )
}


def read_folders(root: Path) -> Collection:
    """root/<class>/..., or root/train/<class>/... beside folders for testing and validation."""
    folders = subfolders(root)
    parts = _parts(folders)
    entries = []
    skipped = [file for file in _visible(root) if file.is_file()] if parts else []
    for top in parts or [root]:
        skipped += [file for file in _visible(top) if file.is_file()]
        for folder in subfolders(top):
            for file in files_under(folder):
                if file.suffix.lower() in EXTENSIONS:
                    entries.append((file, folder.name, parts.get(top, "")))
                else:
                    skipped.append(file)
    return from_files(root, entries, skipped)


def _parts(folders: list[Path]) -> dict[Path, str]:
    """Each folder's part of an official split; none where the folders are classes."""
    parts = {f: part for f in folders for part, words in _PARTS.items() if words.search(f.name)}
    # Trains are also a class, whose folder then holds images and no classes.
    if not any(part == "train" and subfolders(folder) for folder, part in parts.items()):
        return {}
    if others := [folder.name for folder in folders if folder not in parts]:
        if len(parts) == 1:
            return {}
        raise DataError(
            f"{folders[0].parent} has folders for training and testing, and also {others[0]}. Move "
            "that away, or set dataset.path to the folder that holds the classes."
        )
    if "test" in parts.values():
        return parts
    # Where only two parts are given, the second one tests, whatever it is called.
    return {folder: "train" if part == "train" else "test" for folder, part in parts.items()}


def from_files(
    root: Path, entries: list[tuple[Path, str, str]], skipped: list[Path] | None = None
) -> Collection:
    """Each entry is a file, its class, and its part of an official split or ''."""
    classes = sorted({name for _, name, _ in entries})
    if len(classes) < 2:
        raise DataError(
            f"{root} has images of {len(classes)} class(es), and two or more are needed. "
            "Give each class a folder of its own, such as cats/1.jpg and dogs/1.jpg."
        )
    number = {name: index for index, name in enumerate(classes)}
    parts: dict[str, list[int]] = {}
    for row, (_, _, part) in enumerate(entries):
        if part:
            parts.setdefault(part, []).append(row)
    targets = [number[name] for _, name, _ in entries]
    labels = Labels(classes, targets, parts if {"train", "test"} <= parts.keys() else None)
    files = [file for file, _, _ in entries]
    return Collection(labels, lambda row: open_image(files[row]), files, skipped or [])


def subfolders(folder: Path) -> list[Path]:
    return [entry for entry in _visible(folder) if entry.is_dir()]


def files_under(folder: Path) -> list[Path]:
    """The visible files at any depth, in an order that is the same on every system."""
    files = []
    for parent, children, names in os.walk(folder):
        children[:] = sorted(filter(_is_visible, children))
        files += [Path(parent, name) for name in sorted(filter(_is_visible, names))]
    return files


def _visible(folder: Path) -> list[Path]:
    entries = (entry for entry in folder.iterdir() if _is_visible(entry.name))
    return sorted(entries, key=lambda entry: entry.name)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "Thumbs.db", "desktop.ini")
