import unicodedata

import pytest

from auricle.anatomy.names import person_in_name, side_in_name

PAIRS = [
    ("P039_L", "P039_R", "P039"),
    ("12l", "12r", "12"),
    ("subject01L", "subject01R", "subject01"),
    ("L_anna", "R_anna", "anna"),
    ("anna.l", "anna.r", "anna"),
    ("anna (L)", "anna (R)", "anna"),
    ("anna - left", "anna - right", "anna"),
    ("annaLeft", "annaRight", "anna"),
    ("left07", "right07", "07"),
    ("S01_L_scan2", "S01_R_scan2", "S01_scan2"),
    ("pp3_left_ear", "pp3_right_ear", "pp3_ear"),
    ("pp3_LeftEar", "pp3_RightEar", "pp3_Ear"),
    ("pp3_leftEar", "pp3_rightEar", "pp3_Ear"),
    ("pp3_leftear", "pp3_rightear", "pp3_ear"),
    ("pp3_leftpinna", "pp3_rightpinna", "pp3_pinna"),
    ("pp3_earleft", "pp3_earright", "pp3_ear"),
    ("KEMAR_LEFT", "KEMAR_RIGHT", "KEMAR"),
    ("KEMAR_LEFTEAR", "KEMAR_RIGHTEAR", "KEMAR_EAR"),
    ("3_earL", "3_earR", "3_ear"),
    ("3_PinnaL", "3_PinnaR", "3_Pinna"),
    ("left/anna", "right/anna", "anna"),
    ("anna/left", "anna/right", "anna"),
    ("2024/Left/07", "2024/Right/07", "2024/07"),
    ("left/07_L", "right/07_R", "07"),
    ("Wright_L", "Wright_R", "Wright"),
    ("Rémi Müller L", "Rémi Müller R", "Rémi Müller"),
    ("L", "R", "unnamed"),
    ("left", "right", "unnamed"),
]
SIDELESS = [
    "",
    "P039",
    "ear",
    "Earl",
    "PEARL",
    "Carl_Miller",
    "Lars",
    "Rémi",
    "Wright",
    "ALBRIGHT",
    "Leftwich",
    "LEFTWICH",
    "RIGHTMIRE_02",
    "cleft_lobe",
    "leftover",
    "upright",
    "scan_lowres",
    "5ml",
    "3rd_try",
    "model_XL",
    "HR_scan",
    "l'oreille_07",
    "L’Heureux",
]


@pytest.mark.parametrize(("left", "right", "person"), PAIRS)
def test_two_ears_have_their_sides_and_one_person(left, right, person):
    assert (side_in_name(left), side_in_name(right)) == ("L", "R")
    assert person_in_name(left) == person_in_name(right) == person


@pytest.mark.parametrize("name", SIDELESS)
def test_letters_inside_words_are_no_side(name):
    assert side_in_name(name) is None
    assert person_in_name(name) == name


@pytest.mark.parametrize("name", ["left/anna_R", "L_and_R", "right_mirrored_to_left"])
def test_a_name_with_both_sides_says_nothing(name):
    assert side_in_name(name) is None
    assert person_in_name(name) == name


def test_accents_stored_apart_from_their_letters_as_on_a_mac():
    name = unicodedata.normalize("NFD", "Řehoř_Noël")
    assert side_in_name(name) is None
    assert side_in_name(f"{name}_L") == "L"
    assert person_in_name(f"{name}_L") == person_in_name("Řehoř_Noël_R") == "Řehoř_Noël"
