"""Print every scalar that TensorBoard's own reader finds in a folder, as: run, tag, step, value, wall time."""

import sys

from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer


def main(logdir: str) -> None:
    runs = EventMultiplexer().AddRunsFromDirectory(logdir).Reload()
    for run, tags in sorted(runs.Runs().items()):
        for tag in sorted(tags["scalars"]):
            for event in runs.Scalars(run, tag):
                print(run, tag, event.step, event.value, event.wall_time)


if __name__ == "__main__":
    main(sys.argv[1])
