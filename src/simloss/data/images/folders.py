"""Images that lie in one folder for each class."""

import re
from dataclasses import replace
from pathlib import Path

from simloss.data.images.decoding import is_image
from simloss.data.images.image_set import ImageSet
from simloss.data.words import matching
from simloss.errors import DataError
from simloss.text import counted

# As in train, Training, seg_train, valid, test_set or test1.
_PARTS = {
    part: re.compile(rf"(^|[\W_])({words})(set|data)?($|[\W_\d])", re.IGNORECASE)
    for part, words in (
        ("train", "train|training"),
        ("validation", "val|valid|validation|dev"),
        ("test", "test|testing"),
    )
}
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
            raise DataError(
                f"{top} has no folder of a class that is trained on, so its images have no labels. "
                "Sort them into a folder for each class, or move it away."
            )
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
    parts = {f: part for f in folders for part, words in _PARTS.items() if words.search(f.name)}
    train = next((folder for folder in parts if parts[folder] == "train"), None)
    others = [folder.name for folder in folders if folder not in parts]
    if train is None or (others and not subfolders(train)):  # trains are also a class
        return {}
    if others:
        raise DataError(
            f"{root} has {train.name}, which names a part, and {others[0]}, which does not. Name "
            "the parts train, val and test, or set dataset.path to the folder of the classes."
        )
    if "test" in parts.values():
        return parts
    # Where only two parts are given, the second one tests, whatever it is called.
    return {folder: "train" if part == "train" else "test" for folder, part in parts.items()}


def class_files(folder: Path) -> list[Path]:
    """A class's images. Skipping a folder of other files could lose a class."""
    files = files_under(folder)
    if files and not any(map(is_image, files)):
        raise DataError(
            f"{folder} would be a class, but none of its files, such as {files[0].name}, is an "
            "image. Convert them, or move the folder away."
        )
    return list(filter(is_image, files))


def files_under(folder: Path) -> list[Path]:
    """The visible files at any depth, in an order that is the same on every system."""
    return _files(folder) + [file for child in subfolders(folder) for file in files_under(child)]


def subfolders(folder: Path) -> list[Path]:
    """Links are followed, unless they lead back to a folder above them."""

    def loops(link: Path) -> bool:
        return any(parent.resolve().is_relative_to(link.resolve()) for parent in link.parents)

    return [f for f in _visible(folder) if f.is_dir() and not (f.is_symlink() and loops(f))]


def _files(folder: Path) -> list[Path]:
    return [entry for entry in _visible(folder) if not entry.is_dir()]


def _visible(folder: Path) -> list[Path]:
    names = sorted(entry.name for entry in folder.iterdir())
    return [folder / name for name in names if name[0] != "." and name not in _SYSTEM_FILES]
