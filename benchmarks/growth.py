"""Time and memory of whole commands at a usual size and at ten times that."""

import sys
import tempfile
from pathlib import Path

from harness import print_heading, print_machine, print_row, process

JOBS = {
    "Write a soup as RLE": "soup --grid {width}x1000 -n 0 -o {folder}/{width}.rle",
    "Read that RLE": "{folder}/{width}.rle -n 0",
    "Step a soup 20,000 generations": "soup --grid {width}x1000 -n 20000",
    "Film 256x256 as a GIF": "soup --grid 256x256 -n {width} -o {folder}/a.gif",
    "Film 256x256 as an MP4": "soup --grid 256x256 -n {width} --scale 1 -o {folder}/a.mp4",
    "Measure 256x256 to a CSV": "soup --grid 256x256 -n {width} -o {folder}/a.csv",
}

if __name__ == "__main__":
    print_machine()
    print_heading(("Work", "A million cells, or 1,000 frames", "Ten times that"))
    with tempfile.TemporaryDirectory() as folder:
        for work, arguments in JOBS.items():
            runs = (
                process(
                    sys.executable,
                    "-m",
                    "cellauto",
                    "run",
                    *arguments.format(width=width, folder=Path(folder)).split(),
                )
                for width in (1000, 10_000)
            )
            print_row(work, *(f"{run.seconds:.1f} s, {run.megabytes:.0f} MB" for run in runs))
