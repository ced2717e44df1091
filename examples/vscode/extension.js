// Starts `jess lsp`. The server does all the work.

const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { execFile } = require("node:child_process");
const { promisify } = require("node:util");

const LUAU_LSP = "JohnnyMorganz.luau-lsp";

/** @type {LanguageClient | undefined} */
let client;

/** Each start or stop waits for the one before, so that two servers never run at once. */
let queue = Promise.resolve();

/** @param {() => Promise<void>} work */
function inTurn(work) {
	queue = queue.then(work, work);
	return queue;
}

/** @param {vscode.TextDocument} document */
function isScript(document) {
	return path.extname(document.fileName).toLowerCase() === ".jsl";
}

/** Other Luau projects have no use for the server. */
async function isJessProject() {
	return (
		vscode.workspace.textDocuments.some(isScript) || (await vscode.workspace.findFiles("**/*.jsl", null, 1)).length > 0
	);
}

/**
 * The program that a value of `jess.path` means.
 * @param {string} setting
 * @param {string} folder
 */
function program(setting, folder) {
	if (/^~[\\/]/.test(setting)) {
		return path.join(os.homedir(), setting.slice(2));
	}
	return path.basename(setting) === setting ? setting : path.resolve(folder, setting);
}

/**
 * @param {string} command
 * @param {unknown} error
 */
async function complain(command, error) {
	const { code, stderr } = /** @type {{ code?: unknown, stderr?: string }} */ (error);
	const reason = code === "ENOENT" ? "it was not found" : stderr?.split("\n")[0] || String(error);
	if (await vscode.window.showErrorMessage(`Cannot start "${command} lsp": ${reason}`, "Open settings")) {
		await vscode.commands.executeCommand("workbench.action.openSettings", "jess.path");
	}
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function start(outputChannel) {
	if (client || !vscode.workspace.isTrusted || !(await isJessProject())) {
		return;
	}
	const settings = vscode.workspace.getConfiguration("jess");
	const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
	const command = program(settings.get("path") || "jess", cwd);
	const args = ["lsp", "--builtin-uris", ...settings.get("arguments", [])];
	if (vscode.extensions.getExtension(LUAU_LSP)) {
		args.push("--beside-luau-lsp");
	}
	try {
		// The client would say only that its connection closed, five times over.
		await promisify(execFile)(command, [...args, "--help"], { cwd, timeout: 10_000 });
	} catch (error) {
		// A message waits for its reader, which must not hold up the next start.
		void complain(command, error);
		return;
	}
	const documentSelector = [
		{ scheme: "file", pattern: "**/*.{jsl,luau,lua}" },
		{ scheme: "file", language: "luau" },
		{ scheme: "untitled", language: "luau" },
	];
	client = new LanguageClient("jess", "jess", { command, args, options: { cwd } }, { documentSelector, outputChannel });
	await client.start();
}

async function stop() {
	const stopping = client;
	client = undefined;
	if (stopping?.isRunning()) {
		await stopping.dispose();
	}
}

/**
 * The text of a built-in module, which only the server has.
 * @param {vscode.Uri} uri
 */
async function provideTextDocumentContent(uri) {
	await queue;
	/** @type {{ text: string } | undefined} */
	const content = await client?.sendRequest("workspace/textDocumentContent", { uri: uri.toString() });
	return content?.text;
}

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
	const output = vscode.window.createOutputChannel("jess", { log: true });
	const startOnce = () => inTurn(() => start(output));
	const restart = () => inTurn(() => stop().finally(() => start(output)));
	const untilFirstScript = vscode.workspace.onDidOpenTextDocument((document) => {
		if (isScript(document)) {
			untilFirstScript.dispose();
			startOnce();
		}
	});
	context.subscriptions.push(
		output,
		untilFirstScript,
		vscode.commands.registerCommand("jess.restart", restart),
		vscode.workspace.onDidGrantWorkspaceTrust(startOnce),
		vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("jess") && restart()),
		vscode.workspace.registerTextDocumentContentProvider("jess", { provideTextDocumentContent }),
	);
	startOnce();
};

exports.deactivate = () => inTurn(stop);
