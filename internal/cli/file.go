package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"uix.su/teamboard/api/client"
)

// maxOnTerminal is as much of a download as a terminal is shown.
const maxOnTerminal = 8 << 20

func filePutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "put PROJECT PATH [FILE]", Short: "Upload a file of any size, or standard input", Args: cobra.RangeArgs(2, 3),
	}
	var options client.UploadOptions
	cmd.Flags().StringVar(&options.Run, "run", "", "Refuse unless this run is live and yours")
	cmd.Flags().StringVar(&options.Task, "task", "", "Store it as a draft of this task")
	cmd.Flags().BoolVar(&options.Attachment, "attachment", false, "Keep it out of the tree, to attach by its id")
	cmd.Flags().IntVar(&options.Version, "version", 0, "Refuse unless this is the current version")
	cmd.Flags().BoolVar(&options.Create, "create", false, "Refuse if there is a file at this path")
	asJSON := jsonFlag(cmd)
	cmd.RunE = connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
		body, size, err := openSource(cmd, optional(args, 2))
		if err != nil {
			return err
		}
		defer body.Close()
		options.Size = size
		file, err := c.Upload(cmd.Context(), args[0], args[1], body, options)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), file)
		}
		return printText(cmd.OutOrStdout(), fmt.Sprintf("Stored %s: version %d, %d bytes, id %s", file.Path, file.Version, file.Size, file.ID))
	})
	return cmd
}

func fileGetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "get PROJECT PATH [FILE]", Short: "Download a file, to standard output unless FILE is given", Args: cobra.RangeArgs(2, 3),
	}
	var options client.DownloadOptions
	cmd.Flags().StringVar(&options.Task, "task", "", "Prefer this task's draft")
	cmd.Flags().IntVar(&options.Version, "version", 0, "An earlier version")
	force := forceFlag(cmd)
	cmd.RunE = connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
		content, err := c.Download(cmd.Context(), args[0], args[1], options)
		if err != nil {
			return err
		}
		defer content.Close()
		return writeContent(cmd, content, optional(args, 2), *force)
	})
	return cmd
}

func forceFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("force", false, "Replace FILE if it exists")
}

// optional returns an argument, or "-", which stands for a standard stream.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return "-"
}

// openSource opens a file or standard input. The size is 0 when it is not known.
func openSource(cmd *cobra.Command, path string) (io.ReadCloser, int64, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), 0, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if info.IsDir() {
		return nil, 0, fmt.Errorf("%s is a directory; name a file", path)
	}
	file, err := os.Open(path)
	if !info.Mode().IsRegular() {
		return file, 0, err
	}
	return file, info.Size(), err
}

// writeContent gives exact bytes to a file or a pipe, and printable text to a terminal.
func writeContent(cmd *cobra.Command, content io.Reader, path string, force bool) error {
	send := func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}
	if path != "-" {
		return WriteFile(path, force, 0o644, send)
	}
	if out, ok := cmd.OutOrStdout().(*os.File); !ok || !isatty.IsTerminal(out.Fd()) {
		return send(cmd.OutOrStdout())
	}
	text, err := io.ReadAll(io.LimitReader(content, maxOnTerminal))
	if len(text) == maxOnTerminal {
		return errors.New("this is too large for a terminal; name a FILE")
	}
	return cmp.Or(err, printText(cmd.OutOrStdout(), string(text)))
}

// WriteFile makes a file appear whole or not at all, and replaces one only if told to.
func WriteFile(path string, force bool, mode fs.FileMode, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file; use - for standard output", path)
	} else if err == nil && !force {
		return fmt.Errorf("%s exists; choose another name, or add --force to replace it", path)
	}
	partial := fmt.Sprintf("%s.%d.partial", path, os.Getpid())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return os.Rename(partial, path)
}
