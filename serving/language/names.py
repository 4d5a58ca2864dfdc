def names_in(name, text):
    return ()


def without_names(text, names, whole_only=False):
    return text
