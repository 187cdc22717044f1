"""Adds up JUnit reports into one line. A report that is missing counts as a failure."""

import sys
from collections import Counter
from xml.etree import ElementTree


def main(reports: list[str]) -> int:
    count: Counter[str] = Counter()
    for report in reports:
        try:
            cases = ElementTree.parse(report).iter("testcase")
        except (OSError, ElementTree.ParseError) as error:
            print(f"{report}: {error}")
            count["failed"] += 1
            continue
        for case in cases:
            tags = {child.tag for child in case}
            count["failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"] += 1
    skipped = f", {count['skipped']} skipped" if count["skipped"] else ""
    print(f"{count['passed']} passed, {count['failed']} failed{skipped}")
    return int(count["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
