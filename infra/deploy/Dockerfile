# One image for every role. From the repository's root:
#   docker build -f infra/deploy/Dockerfile -t talentloop:0.1.0 .
FROM python:3.13-slim AS build
# Add `ocr` for scans, `aws` for SigV4, and `finetune` to tune the text models with PyTorch.
ARG EXTRAS=roles
# Faust has no wheel for arm64.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/talentloop \
    && /opt/talentloop/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

FROM python:3.13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/talentloop talentloop
COPY --from=build /opt/talentloop /opt/talentloop
ENV PATH=/opt/talentloop/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    TALENTLOOP_HOME=/var/lib/talentloop \
    TALENTLOOP_CACHE=/var/lib/talentloop/cache \
    TALENTLOOP_API_HOST=0.0.0.0
USER 10001
WORKDIR /var/lib/talentloop
EXPOSE 8000
ENTRYPOINT ["talentloop"]
CMD ["run", "api"]
