# From the top of the checkout: docker build -f deploy/Dockerfile -t kith .
FROM debian:12-slim AS build
WORKDIR /kith
COPY . .
RUN deploy/package

FROM debian:12-slim
COPY --from=build /kith/build/kith_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /tmp/kith_*.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/kith_*.deb \
    && install -d -o 10001 -g 10001 /var/lib/kith
USER 10001:10001
ENV KITH_STATE=/var/lib/kith
VOLUME /var/lib/kith
EXPOSE 8080
ENTRYPOINT ["kith"]
CMD ["run"]
