package checks

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/bamltest/bamltest/internal/scaffold"
)

// initCI sets up the starter project in a new repository, and returns its folder.
func initCI(t *testing.T, service string, withGo bool) string {
	t.Helper()
	root := t.TempDir()
	assert.NilError(t, os.Mkdir(filepath.Join(root, ".git"), 0o777))
	if !withGo {
		defer t.Setenv("PATH", os.Getenv("PATH"))
		t.Setenv("PATH", "")
	}
	assert.NilError(t, scaffold.Init(scaffold.Options{Dir: root, CI: service}))
	return root
}

func TestGitHubWorkflowPassesActionlint(t *testing.T) {
	for _, withGo := range []bool{false, true} {
		path := filepath.Join(initCI(t, "github", withGo), ".github", "workflows", "bamltest.yml")
		out, err := exec.CommandContext(t.Context(), "actionlint", path).CombinedOutput()
		assert.NilError(t, err, "%s", out)

		source, err := os.ReadFile(path)
		assert.NilError(t, err)
		var workflow struct{ Env map[string]string }
		assert.NilError(t, yaml.Unmarshal(source, &workflow))
		assert.Equal(t, workflow.Env["BAMLTEST_REQUIRE_HUMAN_EVAL"], "true")
		assert.Equal(t, strings.Contains(string(source), "go mod edit"), withGo)
	}
}

func TestKubernetesJobRunsEachShardOnce(t *testing.T) {
	root := initCI(t, "kubernetes", false)
	source, err := os.ReadFile(filepath.Join(root, "bamltest-job.yaml"))
	assert.NilError(t, err)
	var job batchv1.Job
	assert.NilError(t, yaml.UnmarshalStrict(source, &job))
	assert.Equal(t, job.GroupVersionKind(), batchv1.SchemeGroupVersion.WithKind("Job"))
	assert.Equal(t, *job.Spec.CompletionMode, batchv1.IndexedCompletion)
	assert.Equal(t, job.Spec.Template.Spec.RestartPolicy, corev1.RestartPolicyNever)
	container := job.Spec.Template.Spec.Containers[0]
	assert.Assert(t, slices.Contains(container.Env, corev1.EnvVar{Name: "BAMLTEST_REQUIRE_HUMAN_EVAL", Value: "true"}))

	// Run the container's command for each index, and merge what it prints.
	bin := t.TempDir()
	out, err := exec.CommandContext(t.Context(), "go", "-C", "../..", "build", "-o", bin, "./cmd/bamltest").CombinedOutput()
	assert.NilError(t, err, "%s", out)
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("BAMLTEST_MODE", "replay")
	for _, variable := range container.Env {
		t.Setenv(variable.Name, variable.Value)
	}
	t.Chdir(root)
	script := strings.Replace(container.Command[2], corev1.TerminationMessagePathDefault, "stderr.txt", 1)
	merge := []string{"merge", "--output-format", "json"}
	for index := range int(*job.Spec.Completions) {
		t.Setenv("JOB_COMPLETION_INDEX", strconv.Itoa(index))
		report, err := exec.CommandContext(t.Context(), container.Command[0], container.Command[1], script).Output()
		assert.NilError(t, err, "%s", report)
		merge = append(merge, strconv.Itoa(index)+".json")
		assert.NilError(t, os.WriteFile(merge[len(merge)-1], report, 0o666))
	}
	out, err = exec.CommandContext(t.Context(), "bamltest", merge...).Output()
	assert.NilError(t, err, "%s", out)
	var merged struct{ Tests []struct{ Status string } }
	assert.NilError(t, yaml.Unmarshal(out, &merged))
	assert.DeepEqual(t, merged.Tests, []struct{ Status string }{{"passed"}, {"passed"}})
}
