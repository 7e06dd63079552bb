package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"earshot/api/dashboard/session"
)

func (a *app) login() *cobra.Command {
	return &cobra.Command{
		Use: "login", Short: "Print a link that signs one browser in to the dashboard, within an hour",
		RunE: func(cmd *cobra.Command, _ []string) error {
			var answer struct {
				Data struct {
					URL string `json:"url"`
				} `json:"data"`
			}
			if err := a.asOperator(cmd.Context(), http.MethodPost, session.LinkPath, nil, &answer); err != nil {
				return err
			}
			return a.print(cmd, answer.Data, func(s *sheet) { s.row(answer.Data.URL) })
		},
	}
}
