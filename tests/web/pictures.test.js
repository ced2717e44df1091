// The browser draws what `jess render` draws.

import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { difference, exportAs, jess, output, picture, readPicture, visit } from "./support.js";

/** Two drivers choose mips and round differently. These are in steps of 255, as `difference` gives them. */
const MOST = { mean: 1.5, worst: 6 };

const assets = process.env.JESS_ASSETS;
const noAssets = !assets && "JESS_ASSETS is not set";
const model = ["--scene", "examples/materials.gltf"];

/** A model that needs a decoder, or tangents made for it. Some of that code is C++, with a library of our own. */
function decoding(name, scene, skip) {
	return { name, flags: ["tests/web/surface.jsl", "--scene", scene], frames: 1, changed: ["--eye", "0,50,500"], skip };
}

/** `changed` draws a wrong picture, which the comparison has to notice. */
const CASES = [
	{
		name: "pbr",
		flags: ["@jess/techniques/pbr", ...model, "--fov", "35"],
		frames: 2,
		changed: ["--set", "exposure=0.25"],
	},
	{
		name: "skinned",
		flags: ["@jess/techniques/standard", "--scene", `${assets}/Fox/Fox.glb`, "--animation", "Run"],
		frames: 10,
		changed: ["--fps", "50"],
		skip: noAssets,
	},
	{ name: "particles", flags: ["examples/particles.jsl"], frames: 3, changed: ["--set", "arms=2"] },
	{ name: "fluid", flags: ["examples/fluid.jsl"], frames: 30, changed: ["--fps", "50"] },
	{
		name: "pathtracer",
		flags: ["@jess/techniques/pathtracer"],
		frames: 8,
		changed: ["--set", "bounces=1"],
	},
	decoding("draco", "tests/scene/compressed/edgebreaker.glb"),
	decoding("meshopt", `${assets}/Meshopt/Meshopt.glb`, noAssets),
	decoding("tangents", `${assets}/Box With Spaces/glTF/Box With Spaces.gltf`, noAssets),
];

function isAlike({ mean, worst }) {
	return mean <= MOST.mean && worst <= MOST.worst;
}

for (const { name, flags, frames, changed, skip } of CASES) {
	test(`${name} is as it is natively`, { skip }, async (t) => {
		const native = (label, ...more) => {
			const file = join(output, `${name}.${label}.png`);
			jess("render", ...flags, ...more, "--size", "192x128", "--frames", `${frames}`, "-o", file);
			return readPicture(file);
		};
		exportAs(name, ...flags);
		const page = await visit(t, `${name}/?frames=${frames}`);
		const drawn = await picture(page, join(output, `${name}.browser.png`));
		assert.equal(await page.isVisible("#card"), false, await page.textContent("#detail"));

		const [right, wrong] = [difference(drawn, native("native")), difference(drawn, native("changed", ...changed))];
		t.diagnostic(`from native: ${JSON.stringify(right)}, and from the changed one: ${JSON.stringify(wrong)}`);
		assert.ok(isAlike(right), `the pictures in ${output} differ`);
		assert.ok(!isAlike(wrong), "the comparison cannot tell a changed picture");
	});
}
