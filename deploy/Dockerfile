# From the top of the repository: docker build -f deploy/Dockerfile -t lifeguard:0.2.0 .
FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/install-packages scripts/packages/build.txt /tmp/
RUN /tmp/install-packages /tmp/build.txt
COPY . .
RUN cmake -S . -B /build -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
    && cmake --build /build --target lifeguard-command

FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates libcurl4 libevent-2.1-7 libglib2.0-0 libhiredis0.14 libidn2-0 libjansson4 \
        libjemalloc2 libncursesw6 libssl3 libyaml-0-2 libz3-4 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/lifeguard /usr/local/bin/lifeguard
USER 65532:65532
EXPOSE 9464
ENTRYPOINT ["lifeguard"]
CMD ["fleet", "work", "--serve", "0.0.0.0:9464"]
