import datetime as dt

import pytest

from tests.support.documents import xlsx


@pytest.mark.parametrize(
    "data",
    [
        'Region,Sales,Note\nNorth,"1,5",Late\nSouth,2,\n',
        "Region;Sales;Note\r\nNorth;1,5;Late\r\nSouth;2;\r\n".encode("utf-16"),
        "Region\tSales\tNote\nNorth\t1,5\tLate\nSouth\t2\n",
    ],
    ids=["commas", "semicolons", "tabs"],
)
def test_each_row_names_its_columns(read, data):
    assert read(data, "a.csv").text.splitlines() == [
        "- Row 1 | Region | Sales | Note",
        "- Row 2 | Region: North | Sales: 1,5 | Note: Late",
        "- Row 3 | Region: South | Sales: 2",
    ]


def test_titles_second_tables_and_stray_cells_are_all_kept(read):
    data = "Sales\n\nItem,2023,2024\nFares,5,6,guess\n\nAds,n/a,1\nRent,2,3\n\nStop,Riders\nQuay,90"
    assert [line.partition(" | ")[2] for line in read(data, "a.csv").text.splitlines()] == [
        "Sales",
        "Item | 2023 | 2024",
        "Item: Fares | 2023: 5 | 2024: 6 | guess",
        "Item: Ads | 2023: n/a | 2024: 1",
        "Item: Rent | 2023: 2 | 2024: 3",
        "Stop | Riders",
        "Stop: Quay | Riders: 90",
    ]


def test_a_row_that_groups_columns_does_not_name_them(read):
    text = read("Where,How many,\nStop,On,Off\nQuay,90,4", "a.csv").text
    assert text.endswith("Stop: Quay | On: 90 | Off: 4")


def test_a_first_row_of_data_is_not_taken_for_names(read):
    assert read("Quay,90\nMill,40", "a.csv").text.endswith("- Row 2 | Mill | 40")


def test_every_sheet_is_read_as_it_is_shown(read):
    def edit(book):
        book["Fares"]["B2"].number_format = "0%"
        book["Old"].sheet_state = "hidden"

    fares = [["Day", "Rise", "Sum"], [dt.date(2027, 5, 3), 0.25, "=1+1"]]
    document = read(xlsx(edit, Fares=fares, Old=[["Stop"], ["Quay"]]))

    assert [heading.title for heading in document.headings] == ["Fares", "Old"]
    assert "- Fares, row 2 | Day: 2027-05-03 | Rise: 25 % | Sum: =1+1\n" in document.text
    assert document.text.endswith("- Old, row 2 | Stop: Quay")
    assert document.warnings == (
        "The sheet “Old” was read, though it is hidden.",
        "The sheet “Fares” has formulas that were saved without a result.",
    )


def test_excel_s_line_about_the_separator_is_no_row(read):
    text = read("\nsep=;\nStop;On\nQuay;90", "a.csv").text
    assert text.splitlines() == ["- Row 3 | Stop | On", "- Row 4 | Stop: Quay | On: 90"]
