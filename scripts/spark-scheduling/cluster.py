"""A standalone Spark cluster on loopback addresses, each of which Spark takes for a host."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import inputs
from runs import EXECUTOR_CORES, Application, Query, Run, Stage

MASTER_HOST = "127.0.0.1"
PATIENCE_SECONDS = 400
# All the JVMs share this machine's few cores, so they must cost little to start.
CHEAP_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xverify:none"

SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": MASTER_HOST,
    "spark.driver.bindAddress": MASTER_HOST,
    "spark.driver.memory": "600m",
    "spark.executor.memory": "600m",
    "spark.executor.cores": str(EXECUTOR_CORES),
    # As on YARN, the driver waits for its executors, and so does not compete with their start.
    "spark.scheduler.minRegisteredResourcesRatio": "1.0",
    "spark.hadoop.fs.defaultFS": "file:///",
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.adaptive.enabled": "false",
    # Opening a file is then counted as a whole partition, so that each file is one task.
    "spark.sql.files.maxPartitionBytes": "4m",
    "spark.sql.files.openCostInBytes": "4m",
    # A file for each pair of tasks, and generated code, cost CPU that sleeping tasks must not need.
    "spark.shuffle.sort.bypassMergeThreshold": "0",
    "spark.sql.codegen.wholeStage": "false",
}


class Cluster:
    """`cleanup` ends every process that the cluster has started."""

    def __init__(self, spark_home: Path, directory: Path, cleanup: ExitStack) -> None:
        self.spark_home, self.directory, self.cleanup = spark_home, directory, cleanup
        self.workers = 0
        # The JVM archives classes only if the directories on its class path are empty.
        (directory / "conf").mkdir()
        archive = directory / "classes.jsa"
        self.java_options = f"{CHEAP_JVM} -XX:ArchiveClassesAtExit={archive}"
        self.master = "local[2]"
        query = Query([Stage(2, 0.1), Stage(2, 0.1)], [Stage(2, 0.1), Stage(None, 0.1)])
        adaptive = {"spark.sql.adaptive.enabled": "true"}
        self.run(Run("warm-up", 0, [Application("warm-up", {"default": [query]}, 1, adaptive)]), 0)

        self.java_options = f"{CHEAP_JVM} -XX:SharedArchiveFile={archive}"
        with socket.create_server((MASTER_HOST, 0)) as free:
            port = free.getsockname()[1]
        self.master = f"spark://{MASTER_HOST}:{port}"
        master = self.daemon("master.Master", MASTER_HOST, ["--port", str(port)])
        self.start_daemon(master, MASTER_HOST, "elected leader")

    def run(self, run: Run, seed: int) -> Path:
        """Returns the directory of the event logs. Workers are added, and never taken away."""
        while self.workers < run.workers:
            self.add_worker()
        events = self.directory / run.name / "events"
        events.mkdir(parents=True)
        commands = [self.submission(each, seed, events) for each in run.applications]
        drivers = []
        for application, command in zip(run.applications, commands, strict=True):
            time.sleep(application.delay_seconds)
            log = events.with_name(f"{application.name}.log")
            drivers.append((self.start(command, MASTER_HOST, log), log))
        for driver, log in drivers:
            if driver.wait(PATIENCE_SECONDS) != 0:
                sys.exit(f"{run.name} failed:\n{log.read_text()[-4000:]}")
        return events

    def submission(self, application: Application, seed: int, events: Path) -> list[str]:
        directory = events.with_name(application.name)
        plan = inputs.write(application, seed, directory)
        settings = SETTINGS | application.settings
        settings["spark.eventLog.dir"] = events.as_uri()
        settings["spark.driver.extraJavaOptions"] = self.java_options
        settings["spark.executor.extraJavaOptions"] = self.java_options
        if application.executors:
            settings["spark.cores.max"] = str(application.executors * EXECUTOR_CORES)
        if application.weights:
            pools = "".join(
                f'<pool name="{pool}"><weight>{weight}</weight></pool>'
                for pool, weight in application.weights.items()
            )
            (directory / "pools.xml").write_text(f"<allocations>{pools}</allocations>")
            settings["spark.scheduler.allocation.file"] = (directory / "pools.xml").as_uri()
        command = [str(self.spark_home / "bin/spark-submit"), "--master", self.master]
        for key, value in settings.items():
            command += ["--conf", f"{key}={value}"]
        program = Path(__file__).resolve().with_name("application.py")
        return [*command, "--name", application.name, str(program), str(plan)]

    def add_worker(self) -> None:
        """Two workers share a CPU, so an executor starts as slowly among four as among two."""
        cpus = sorted(os.sched_getaffinity(0))
        pinned = ["taskset", "--cpu-list", str(cpus[self.workers // 2 % len(cpus)])]
        host = f"127.0.0.{self.workers + 2}"
        room = ["--cores", str(EXECUTOR_CORES), "--memory", "1g"]
        arguments = [*room, "--work-dir", str(self.directory / host), self.master]
        worker = self.daemon("worker.Worker", host, arguments)
        self.start_daemon([*pinned, *worker], host, "Successfully registered")
        self.workers += 1

    def daemon(self, name: str, host: str, arguments: list[str]) -> list[str]:
        """A daemon's status page cannot be turned off, so it gets a free port on its own host."""
        command = [str(self.spark_home / "bin/spark-class"), f"org.apache.spark.deploy.{name}"]
        return [*command, "--host", host, "--webui-port", "0", *arguments]

    def start_daemon(self, command: list[str], host: str, when_ready: str) -> None:
        log = self.directory / f"{host}.log"
        daemon = self.start(command, host, log)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while when_ready not in log.read_text():
            if daemon.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Spark did not start on {host}:\n{log.read_text()[-4000:]}")
            time.sleep(0.2)

    def start(self, command: list[str], host: str, log: Path) -> subprocess.Popen[bytes]:
        environment = {
            name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ
        }
        environment |= {
            "SPARK_HOME": str(self.spark_home),
            "SPARK_CONF_DIR": str(self.directory / "conf"),
            "SPARK_LOCAL_DIRS": str(self.directory / f"scratch-{host}"),
            "SPARK_LOCAL_IP": host,
            "SPARK_LOCAL_HOSTNAME": host,
            "SPARK_USER": "spark",
            "SPARK_DAEMON_MEMORY": "256m",
            "SPARK_DAEMON_JAVA_OPTS": f"{self.java_options} -Dspark.master.rest.enabled=false",
            "SPARK_LAUNCHER_OPTS": CHEAP_JVM,
            "PYSPARK_PYTHON": sys.executable,
        }
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=self.directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.cleanup.callback(end, process)
        return process


def end(process: subprocess.Popen[bytes]) -> None:
    """Each process leads a session of its own, and a worker's executors are in its group."""
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
