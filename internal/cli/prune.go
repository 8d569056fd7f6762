package cli

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/bamltest/bamltest/internal/approval"
	"github.com/bamltest/bamltest/internal/recording"
	"github.com/bamltest/bamltest/internal/text"
)

type pruneCmd struct {
	Source
	DryRun bool `name:"dry-run" short:"n" help:"Only say what would be removed."`
}

func (*pruneCmd) Help() string {
	return "It looks at the whole project: no filter or setting makes it remove the files of a test that exists."
}

func (cmd *pruneCmd) Run(a *app) error {
	session, err := a.session(cmd.Source, Filter{})
	if err != nil {
		return err
	}
	root, exists := filepath.Dir(session.Project.Dir), session.Exists()
	recordings, unreadRecordings := recording.NewStore(root).Prune(func(key recording.Key) bool { return exists(key.ID) }, cmd.DryRun)
	approvals, unreadApprovals := approval.NewStore(root).Prune(exists, cmd.DryRun)
	verb := "removed "
	if cmd.DryRun {
		verb = "would remove "
	}
	for _, path := range slices.Concat(recordings, approvals) {
		say(a.stdout, verb+path)
	}
	say(a.stdout, verb+text.Count(len(recordings), "recording")+" and "+text.Count(len(approvals), "approval"))
	return errors.Join(unreadRecordings, unreadApprovals)
}
