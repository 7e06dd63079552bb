// Reads the brief of the first problem that is assigned to someone, as a coding agent would.
// Usage: node operator.js URL REVISION TOKEN ASSIGNEE. Prints the brief.
import { connect } from "./connect.js";

const [url, revision, token, assignee] = process.argv.slice(2);
const client = await connect(url, revision, { Authorization: `Bearer ${token}` });
await client.listTools();
const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text;
const { data } = JSON.parse(await call("list_problems", { assignee }));
process.stdout.write(await call("get_brief", { id: data[0].id }));
await client.close();
