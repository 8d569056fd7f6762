# The image of bamltest-job.yaml: this project, and bamltest built from the clone given as --build-context bamltest.
FROM golang:1.26
COPY --from=bamltest . /opt/bamltest
RUN go -C /opt/bamltest install ./cmd/bamltest
WORKDIR /project
COPY . .
[[- if .Go ]]
# Go hooks are built against the same source.
RUN if [ -f go.mod ]; then go mod edit -replace [[ .Module ]]=/opt/bamltest && go mod download; fi
[[- end ]]
