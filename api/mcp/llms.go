package mcp

import (
	"bytes"
	_ "embed"
	"fmt"
	"net/http"
	"text/template"

	"github.com/labstack/echo/v4"

	"earshot/internal/domain"
)

//go:embed llms.txt
var llmsText string

var llmsTemplate = template.Must(template.New("llms.txt").Parse(llmsText))

// serveLLMs gives the text that an API's docs need in order to be heard by agents that have no MCP.
// It names no deployment, and no domain unless there is only one workspace.
func (g *Gateway) serveLLMs(c echo.Context) error {
	cfg := g.deps.Config.Get()
	page := struct {
		URL, Domain   string
		TokenRequired bool
		Categories    []domain.Category
		Severities    []domain.Severity
		EvidenceTypes []domain.EvidenceType
	}{
		URL: cfg.Env.PublicURL, Domain: "api.example.com",
		Categories: domain.Categories, Severities: domain.Severities, EvidenceTypes: domain.EvidenceTypes,
	}
	if len(cfg.Workspaces) == 1 {
		page.Domain, page.TokenRequired = domainOf(&cfg.Workspaces[0], page.Domain), cfg.Workspaces[0].RequireToken
	}
	var text bytes.Buffer
	if err := llmsTemplate.Execute(&text, page); err != nil {
		return fmt.Errorf("render llms.txt: %w", err)
	}
	return c.Blob(http.StatusOK, echo.MIMETextPlainCharsetUTF8, text.Bytes())
}
