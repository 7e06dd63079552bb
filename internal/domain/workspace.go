package domain

// Workspaces that exist without being configured.
const (
	DefaultWorkspace  = "default"
	PlatformWorkspace = "platform"
	// AllWorkspaces stands for the whole installation, on rows and grants that belong to no one workspace.
	AllWorkspaces = "*"
)

// WorkspaceByBlame returns who handles a submission that was meant for origin.
func WorkspaceByBlame(origin string, blame Blame) string {
	if blame == BlameAPI {
		return origin
	}
	return PlatformWorkspace
}

// Role is what an operator may do in a workspace. Each role includes the ones before it.
type Role string

// The roles.
const (
	RoleViewer   Role = "viewer"
	RoleOperator Role = "operator"
	RoleAdmin    Role = "admin"
)

// Roles lists the roles from least to most.
var Roles = []Role{RoleViewer, RoleOperator, RoleAdmin}

// OperatorAPIPath starts every path of the operator API.
const OperatorAPIPath = "/ops/v1"
