"""What both Java services run with."""

JAVA_VARIABLES = {"LC_ALL": "C.UTF-8"}  # Java reads file names in the locale's encoding.
JAVA_OPTIONS = (
    "-XX:+UseCompactObjectHeaders",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
)
