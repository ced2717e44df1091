// Compiles every .wgsl file of a folder with Tint, on Dawn's null backend.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { create } from "webgpu";

const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const requiredFeatures = ["texture-formats-tier2", "primitive-index", "subgroups", "shader-f16"];
const device = await adapter.requestDevice({ requiredFeatures });

async function errorsIn(code) {
  device.pushErrorScope("validation");
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  await device.popErrorScope();
  return messages.filter((message) => message.type === "error");
}

const planted = "@fragment fn f(@builtin(position) p: vec4f) { if p.x > 1.0 { _ = dpdx(p.y); } }";
if ((await errorsIn(planted)).length === 0) {
  throw new Error("Tint accepted a derivative under a varying condition, so it is checking nothing");
}

const folder = process.argv[2];
const files = readdirSync(folder).filter((name) => name.endsWith(".wgsl"));
let rejected = 0;
for (const file of files.map((name) => join(folder, name))) {
  const errors = await errorsIn(readFileSync(file, "utf8"));
  errors.forEach(({ lineNum, linePos, message }) => console.log(`${file}:${lineNum}:${linePos}: ${message}`));
  rejected += errors.length > 0;
}
console.log(`tint: ${files.length - rejected} passed, ${rejected} failed`);
process.exit(rejected > 0 || files.length === 0 ? 1 : 0);
