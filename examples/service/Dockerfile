# Build it from the checkout's root, with a model in examples/service/model.
FROM golang:1.26 AS build
COPY . /src
WORKDIR /src
RUN CGO_ENABLED=0 go build -o /service ./examples/service

FROM scratch
COPY --from=build /service /service
USER 65534
ENTRYPOINT ["/service", "-address", ":8080"]
