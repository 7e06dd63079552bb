// Lists a deployment's tools, calls one that fails and reports it, with the TypeScript SDK's client.
// Usage: node client.js URL REVISION TOOL ARGUMENTS COMPLAINT. Prints what it saw as JSON.
import { connect } from "./connect.js";

const [url, revision, name, args, complaint] = process.argv.slice(2);
const client = await connect(url, revision);
const { tools } = await client.listTools();
const failed = await client.callTool({ name, arguments: JSON.parse(args) });
const filed = await client.callTool({ name: "give_feedback", arguments: JSON.parse(complaint) });
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), failed: failed.isError, receipt: filed.structuredContent.receipt_id }));
