"""Using a page as a person does."""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def press(page, within, name):
    button(page.locator(within), name).click()


def fill_in(page, submit, **fields):
    """Fill the open dialog's fields by their names, and send it."""
    dialog = page.locator("#dialog")
    for name, value in fields.items():
        dialog.locator(f"[name$='{name}']").fill(value)
    button(dialog, submit).click()
    dialog.wait_for(state="hidden")
