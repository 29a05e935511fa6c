"""Registers with no framework, and prints whether each of two passwords signs in."""

import clipaha
from clipaha.page_files import PAGE_FILES
from clipaha.testing import stand_in

assert (PAGE_FILES / "clipaha.js").is_file()
site = clipaha.Site(id="example.com")
record = site.new_record(stand_in(site, "Ann", "her own phrase")[0], names=["ann"])

for password in "her own phrase", "a guess":
    print(site.check(stand_in(site, "Ann", password)[0], record, names=["ann"]) is not None)
