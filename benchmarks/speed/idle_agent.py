"""A Faust agent that does nothing. Prints how many events a second it was given."""

import os
import sys
import tempfile
import time
import uuid

import faust
import uvloop


async def main(servers: str, topic: str, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = {"web_enabled": False, "topic_disable_leader": True, "topic_allow_declare": False}
        app = faust.App(uuid.uuid4().hex, broker=f"kafka://{servers}", datadir=folder, **options)

        @app.agent(app.topic(topic, value_serializer="raw"))
        async def nothing(stream: faust.StreamT) -> None:
            async for number, _ in stream.enumerate(1):
                if number == 1:
                    started = time.perf_counter()
                elif number == count:
                    print(count / (time.perf_counter() - started), flush=True)
                    os._exit(0)

        await app.start()
        await app.wait_until_stopped()


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))
