"""Images that lie in one folder for each class."""

import re
from dataclasses import replace
from pathlib import Path

from simloss.data.images.decoding import ImageSet, is_image
from simloss.data.words import matching
from simloss.errors import DataError
from simloss.text import counted

_PARTS = {"train": "train(ing)?", "validation": "val|valid|validation|dev", "test": "test(ing)?"}
_PART_NAME = r"(?i)(^|[\W_])({})(set|data)?($|[\W_\d])"  # as in Training, seg_train or test1
_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini")


def read_folders(root: Path) -> ImageSet:
    """root/<class>/..., or root/train/<class>/... beside folders for testing and validation."""
    tops = _parts(root) or {root: "train"}
    trained = {folder.name for top in tops if tops[top] == "train" for folder in subfolders(top)}
    labels: dict[Path, str] = {}
    parts: list[str] = []
    for top, part in tops.items():
        found: dict[Path, str] = {}
        for folder in subfolders(top):
            label = (matching(folder.name, trained) or [folder.name])[0]  # Cat may test cat
            found |= dict.fromkeys(class_files(folder), label)
        if len(tops) > 1 and not trained & set(found.values()):
            raise DataError(f"{top} has no folder of a class that is trained. Sort or move it.")
        labels |= found
        parts += [part] * len(found)
    images = replace(ImageSet.of_files(labels), parts=parts if "test" in parts else [])
    if skipped := [file.relative_to(root) for file in files_under(root) if file not in labels]:
        note = f"Skipped {counted(len(skipped), 'file')}, as no image or in no class: {skipped[0]}"
        return replace(images, note=note + (" and others." if skipped[1:] else "."))
    return images


def _parts(root: Path) -> dict[Path, str]:
    """Each folder's part; none where the folders are classes."""
    folders = subfolders(root)
    patterns = {part: _PART_NAME.format(words) for part, words in _PARTS.items()}
    parts = {f: part for f in folders for part in patterns if re.search(patterns[part], f.name)}
    train = next((folder for folder in parts if parts[folder] == "train"), None)
    others = [folder.name for folder in folders if folder not in parts]
    if train is None or (others and not subfolders(train)):  # trains are also a class
        return {}
    if others:
        raise DataError(f"{root / others[0]} is no part. Name it val or test, or move it.")
    if "test" in parts.values():
        return parts
    # Where only two parts are given, the second one tests, whatever it is called.
    return {folder: "train" if part == "train" else "test" for folder, part in parts.items()}


def class_files(folder: Path) -> list[Path]:
    """A class's images. Skipping a folder of other files could lose a class."""
    files = files_under(folder)
    if files and not any(map(is_image, files)):
        raise DataError(f"{folder} has no image, but {files[0].name}. Convert or move it.")
    return list(filter(is_image, files))


def files_under(folder: Path) -> list[Path]:
    """The visible files at any depth, in an order that is the same on every system."""
    own = [entry for entry in _visible(folder) if not entry.is_dir()]
    return own + [file for child in subfolders(folder) for file in files_under(child)]


def subfolders(folder: Path) -> list[Path]:
    """Links are followed, unless they lead back to a folder above them."""

    def loops(link: Path) -> bool:
        return any(parent.resolve().is_relative_to(link.resolve()) for parent in link.parents)

    return [f for f in _visible(folder) if f.is_dir() and not (f.is_symlink() and loops(f))]


def _visible(folder: Path) -> list[Path]:
    names = sorted(entry.name for entry in folder.iterdir())
    return [folder / name for name in names if name[0] != "." and name not in _SYSTEM_FILES]
