"""Edit a docx in LibreOffice. It runs under the system's Python, which has the bindings.

Usage: office.py IN.docx OUT.docx TRACKED EDITS, where EDITS is JSON: a list of [kind, words, text].
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def connect(address):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(600):
        try:
            context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.1)
        else:
            return context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
    raise TimeoutError("LibreOffice did not start")


def edit(document, kind, words, text):
    search = document.createSearchDescriptor()
    search.SearchString = words
    found = document.findFirst(search)
    body = found.Text
    cursor = body.createTextCursorByRange(found)
    if kind == "replace":
        cursor.String = ""
        body.insertString(cursor.End, text, False)
    elif kind == "delete":
        cursor.gotoStartOfParagraph(False)
        cursor.gotoNextParagraph(True)
        cursor.String = ""
    elif kind == "footnote":
        body.insertTextContent(
            found.End, note := document.createInstance("com.sun.star.text.Footnote"), False
        )
        note.String = text
    elif kind == "comment":
        comment = document.createInstance("com.sun.star.text.textfield.Annotation")
        comment.Content, comment.Author = text, "导师"
        body.insertTextContent(cursor, comment, True)
    else:
        cursor.gotoEndOfParagraph(False)
        body.insertControlCharacter(cursor, 0, False)
        if kind == "table":
            table = document.createInstance("com.sun.star.text.TextTable")
            table.initialize(2, 2)
            body.insertTextContent(cursor, table, False)
            for name, cell in zip(table.CellNames, text.split(), strict=True):
                table.getCellByName(name).String = cell
        else:
            cursor.ParaStyleName = "Heading 2" if kind == "heading" else "Text body"
            body.insertString(cursor, text, False)


def main(source, destination, tracked, edits):
    address = f"pipe,name=kaoju{os.getpid()};urp;"
    with tempfile.TemporaryDirectory() as profile:
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", f"--accept={address}"]
        with subprocess.Popen(["soffice", "--headless", "--norestore", *options]):
            desktop = connect(address)
            try:
                hidden = (PropertyValue(Name="Hidden", Value=True),)
                url = Path(source).resolve().as_uri()
                document = desktop.loadComponentFromURL(url, "_blank", 0, hidden)
                document.RecordChanges = tracked == "True"
                for one in json.loads(edits):
                    edit(document, *one)
                as_docx = (PropertyValue(Name="FilterName", Value="MS Word 2007 XML"),)
                document.storeToURL(Path(destination).resolve().as_uri(), as_docx)
                document.close(True)
            finally:
                desktop.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
