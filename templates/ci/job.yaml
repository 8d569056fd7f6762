# Runs the BAML tests in 4 shards. The log of each pod is the JSON report of its shard.
#
# bamltest is not published, so no ready image has it. Build one from your clone, and name it under "image" below:
#
#   docker build -f bamltest.Dockerfile --build-context bamltest=PATH/TO/CLONE -t IMAGE . && docker push IMAGE
#
# Give the tests their variables[[ with .Variables ]] ([[ join . ", " ]])[[ end ]], and start them:
#
#   kubectl create secret generic bamltest --from-env-file=.env
#   kubectl create -f bamltest-job.yaml
#
# A failing test fails its pod, and the job once all pods have ended. Then merge the reports:
#
#   for pod in $(kubectl get pods -l job-name=bamltest -o name); do kubectl logs "$pod" > "shard-${pod#pod/}.json"; done
#   bamltest merge shard-*.json
#   kubectl delete job bamltest
apiVersion: batch/v1
kind: Job
metadata:
  name: bamltest
spec:
  completionMode: Indexed
  completions: 4 # keep SHARDS below the same
  parallelism: 4
  backoffLimitPerIndex: 0 # a failing shard is not paid for twice, and does not stop the others
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: bamltest
          image: your-registry.example/bamltest-tests:latest
          command:
            - sh
            - -c
            # Indexes count from 0, shards from 1. `kubectl describe pod` shows the end of standard error.
            - exec bamltest test --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS" --output-format json 2> /dev/termination-log
          env:
            - name: SHARDS
              value: "4"
            - name: BAMLTEST_REQUIRE_HUMAN_EVAL # a test that needs review fails the run
              value: "true"
          envFrom:
            - secretRef:
                name: bamltest
                optional: true # replayed tests need no key
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
