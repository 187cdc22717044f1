#!/usr/bin/env python3
"""Writes the layer's tables from vk.xml: generate_tables.py VK_XML TABLES_H TABLES_C ENTRY_POINTS_C."""

import re
import sys
import xml.etree.ElementTree as ElementTree
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

CARRIED = re.sub("#.*", "", Path(__file__).with_name("carried_extensions.txt").read_text()).split()
# Newer headers make these aliases, but the layer's entry points have the names that the oldest headers know.
KEPT_NAMES = ["vkReleaseSwapchainImagesEXT"]

# State commands whose entry points are written by hand, or that are never replayed.
NOT_PLAIN_STATE = "Pipeline|Viewport|Scissor|DeviceMask|SampleMask|Descriptor|Push|SetRendering|ShadingRate|NV$"
# Their entry points also tell the draw classifier; the function is state_note_NAME.
NOTED_STATE = """
    SetDepthTestEnable SetDepthWriteEnable SetDepthCompareOp SetColorBlendEnableEXT SetColorBlendEquationEXT
    SetColorWriteMaskEXT SetDepthClipNegativeOneToOneEXT SetFrontFace SetStencilTestEnable
""".split()
# The HUD's pass has its own values of these, as they depend on the attachments.
NOT_FOR_HUD = """
    SetColorBlendEnableEXT SetColorBlendEquationEXT SetColorWriteMaskEXT SetColorBlendAdvancedEXT
    SetColorWriteEnableEXT SetRasterizationSamplesEXT SetSampleLocationsEXT SetSampleLocationsEnableEXT
    SetAlphaToCoverageEnableEXT SetLogicOpEnableEXT SetAttachmentFeedbackLoopEnableEXT SetDepthTestEnable
    SetStencilTestEnable
""".split()

# These come for each draw, so the game calls their handlers directly, and those turn to the journal by themselves.
JOURNALED_BY_HANDLER = "Draw.*|BindDescriptorSets|PushConstants|BindPipeline"
# A secondary command buffer's journal keeps the state that these leave, as their arguments are hard to copy.
JOURNALED_AS_STATE = "PushDescriptorSet|SampleMask|(DescriptorSets|Constants|Offsets|Samplers)2"
# These never come in a secondary command buffer that continues a pass, or do nothing to the picture.
NOT_JOURNALED = ["vkCmdEndRendering", "vkCmdSetCheckpointNV"]

# Of the commands that only an untouched device has, these may make the world's picture.
DRAWS_OR_TRACES = "Draw|ExecuteGenerated|TraceRays"

# Structures that are copied, with all that extends them or that they point to.
COPIED = """
    VkDeviceCreateInfo VkGraphicsPipelineCreateInfo VkComputePipelineCreateInfo VkRenderPassCreateInfo2
    VkFramebufferCreateInfo VkRenderingInfo VkCommandBufferInheritanceInfo VkImageCreateInfo VkImageViewCreateInfo
    VkRenderPassBeginInfo VkDescriptorBufferBindingInfoEXT VkDepthBiasInfoEXT VkSampleLocationsInfoEXT
    VkVertexInputBindingDescription2EXT VkVertexInputAttributeDescription2EXT VkBindImageMemoryInfo VkBufferCreateInfo
    VkDependencyInfo VkMemoryBarrier VkBufferMemoryBarrier VkImageMemoryBarrier VkConditionalRenderingBeginInfoEXT
""".split()
# In the beta header only, though vk.xml gives it no platform.
BETA = ["VK_NV_present_metering"]
# Counts that vk.xml gives as formulas: the member that holds the count, and what it is divided by.
FORMULA_COUNTS = {"pCode": ("codeSize", 4), "pSampleMask": ("rasterizationSamples", 32)}


@dataclass
class Field:
    """A parameter or a structure's member."""

    name: str
    type: str
    declaration: str
    pointers: int
    length: str | None


def for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", element.get("supported", "vulkan")).split(",")


def required(parts: list[Element], tag: str) -> set[str]:
    blocks = [block for part in parts for block in part.iterfind("require")
              if for_vulkan(block) and "VKSC" not in block.get("depends", "")]
    return {item.get("name", "") for block in blocks for item in block.iterfind(tag)}


def fields(parent: Element, tag: str) -> list[Field]:
    found = []
    for element in filter(for_vulkan, parent.findall(tag)):
        for comment in element.findall("comment"):
            element.remove(comment)
        text = " ".join("".join(element.itertext()).split())
        found.append(Field(element.findtext("name", ""), element.findtext("type", ""), text, text.count("*"),
                           element.get("len")))
    return found


class Registry:
    def __init__(self, path: str) -> None:
        root = ElementTree.parse(path).getroot()
        self.extensions = [e for e in root.iterfind("extensions/extension")
                           if for_vulkan(e) and not e.get("platform") and e.get("name") not in BETA]
        self.features = [f for f in root.iterfind("feature") if for_vulkan(f)]
        portable = self.features + self.extensions
        type_names = required(portable, "type")
        self.structs = {t.get("name", ""): t for t in root.iterfind("types/type[@category='struct']")
                        if t.get("name") in type_names and not t.get("alias")}
        self.type_aliases = {t.get("name", ""): t.get("alias", "") for t in root.iterfind("types/type[@alias]")}
        commands = [c for c in root.iterfind("commands/command") if for_vulkan(c)]
        self.aliases = {c.get("name", ""): c.get("alias", "") for c in commands if c.get("alias")}
        wanted = self.commands_of(portable)
        self.commands = {c.findtext("proto/name", ""): c for c in commands if c.findtext("proto/name") in wanted}
        self.carried = [e for e in self.extensions if e.get("type") == "device" and self.is_carried(e)]
        self.watched = [e for e in self.extensions if e.get("type") == "device" and self.is_watched(e)]

    def commands_of(self, parts: list[Element]) -> set[str]:
        return {self.aliases.get(name, name) for name in required(parts, "command")}

    def is_carried(self, extension: Element) -> bool:
        return extension.get("name") in CARRIED and self.is_met(extension.get("depends", ""), self.is_carried)

    def is_watched(self, extension: Element) -> bool:
        """An untouched device may have any that neither hands the driver the layer's swapchain nor ends a pass."""
        commands = [self.commands[name] for name in self.commands_of([extension]) if name in self.commands]
        is_unsafe = any("EndRendering2" in command.findtext("proto/name", "") or
                        any(p.type.startswith("VkSwapchain") for p in fields(command, "param")) for command in commands)
        return self.is_carried(extension) or (not is_unsafe and
                                              self.is_met(extension.get("depends", ""), self.is_watched))

    def is_met(self, depends: str, is_offered: Callable[[Element], bool]) -> bool:
        """Evaluates one of vk.xml's expressions, where + is "and", a comma is "or", and both go left to right."""
        outer: list[tuple[bool, str]] = []
        met, operator = True, "+"
        for token in re.findall(r"\w+|\S", depends):
            if token in "+,":
                operator = token
            elif token == "(":
                outer.append((met, operator))
                met, operator = True, "+"
            else:
                if token == ")":
                    operand, (met, operator) = met, outer.pop()
                else:
                    operand = all(is_offered(e) for e in self.extensions
                                  if e.get("name") == token and e.get("type") == "device")
                met = met and operand if operator == "+" else met or operand
        return met

    def hidden_features(self) -> list[str]:
        """The structure types. Copying images on the host is in the core too, where it is optional."""
        shown = required(self.features + self.carried, "type") - {"VkPhysicalDeviceHostImageCopyFeatures"}
        shown |= {self.type_aliases.get(name, name) for name in shown}
        return [kind for name, struct in self.structs.items()
                if name not in shown and "VkPhysicalDeviceFeatures2" in struct.get("structextends", "")
                and (kind := self.structure_type(name))]

    def dispatched_on(self, *handles: str) -> list[str]:
        return sorted(name for name, c in self.commands.items() if fields(c, "param")[0].type in handles)

    def structure_type(self, name: str) -> str | None:
        member = self.structs[name].find("member[name='sType']")
        return None if member is None else member.get("values")

    def copied_structs(self) -> list[str]:
        found: list[str] = []
        pending = list(COPIED)
        while pending:
            name = pending.pop()
            if name in found or name not in self.structs:
                continue
            found.append(name)
            pending += [m.type for m in fields(self.structs[name], "member")]
            pending += [n for n, s in self.structs.items() if name in s.get("structextends", "").split(",")]
        return sorted(found)


def dispatch_tables(registry: Registry) -> tuple[str, str]:
    header = source = ""
    for table, handle, handles in (("instance", "VkInstance", ("VkInstance", "VkPhysicalDevice")),
                                   ("device", "VkDevice", ("VkDevice", "VkQueue", "VkCommandBuffer"))):
        names = registry.dispatched_on(*handles)
        load = f"void {table}_table_load(struct {table}_table *table, {handle} handle, " \
               f"PFN_vkGet{table.title()}ProcAddr get)"
        header += f"struct {table}_table {{\n" + "".join(f"    PFN_{n} {n[2:]};\n" for n in names) + f"}};\n{load};\n"
        source += f"{load}\n{{\n"
        for name in names:
            source += f'    table->{name[2:]} = (PFN_{name})get(handle, "{name}");\n'
            for alias in (a for a, target in registry.aliases.items() if target == name):
                source += f'    if (!table->{name[2:]}) table->{name[2:]} = (PFN_{name})get(handle, "{alias}");\n'
        source += "}\n"
    return header, source


def name_tables(registry: Registry) -> tuple[str, str]:
    header = "/* These end with NULL. */\nextern const char *const command_aliases[][2];\n" \
             "extern const char *const carried_extensions[], *const watched_extensions[];\n" \
             "/* Ends with 0. */\nextern const VkStructureType hidden_features[];\n"
    source = "const char *const command_aliases[][2] = {\n"
    pairs = [(name, a) if a in KEPT_NAMES else (a, name) for a, name in registry.aliases.items()]
    source += "".join(f'    {{"{a}", "{name}"}},\n' for a, name in pairs) + "    {NULL}};\n"
    for table, extensions in (("carried", registry.carried), ("watched", registry.watched)):
        source += f"const char *const {table}_extensions[] = {{\n"
        source += "".join(f'    "{e.get("name")}",\n' for e in extensions) + "    NULL};\n"
    source += f"const VkStructureType hidden_features[] = {{{', '.join(registry.hidden_features())}, 0}};\n"
    return header, source


def pointer_row(struct: str, member: Field, members: list[Field], copied: list[str]) -> str | None:
    """One struct layout_member, for a member that a copy must follow."""
    inner = f"&layout_{member.type}" if member.type in copied else "NULL"
    place = f"offsetof({struct}, {member.name})"
    if member.name == "pNext" or "const" not in member.declaration and member.pointers:
        return None
    if not member.pointers:
        return f"{{MEMBER_INLINE, {place}, .layout = {inner}}}" if member.type in copied else None
    if member.pointers > 1 or member.type == "void" and not member.length:
        return None
    if member.type == "char":
        return f"{{MEMBER_STRING, {place}}}"
    size = "1" if member.type == "void" else f"sizeof({member.type})"
    count, divisor = FORMULA_COUNTS.get(member.name, (member.length or "", 1))
    if count not in [m.name for m in members]:
        return f"{{MEMBER_ARRAY, {place}, {size}, {inner}}}"
    return f"{{MEMBER_ARRAY, {place}, {size}, {inner}, offsetof({struct}, {count}), " \
           f"sizeof((({struct} *)0)->{count}), {divisor}}}"


def layout_tables(registry: Registry) -> tuple[str, str]:
    copied = registry.copied_structs()
    header = "".join(f"extern const struct layout layout_{name};\n" for name in copied)
    header += "/* NULL for a structure that the layer does not know. */\n" \
              "const struct layout *layout_of(VkStructureType type);\n"
    source = ""
    for name in copied:
        members = fields(registry.structs[name], "member")
        rows = [row for m in members if (row := pointer_row(name, m, members, copied))]
        chained = "true" if registry.structure_type(name) else "false"
        source += f"const struct layout layout_{name} = {{sizeof({name}), {chained}, " \
                  f"(const struct layout_member[]){{{', '.join(rows + ['{MEMBER_END}'])}}}}};\n"
    source += "const struct layout *layout_of(VkStructureType type)\n{\n    switch (type) {\n"
    source += "".join(f"    case {t}: return &layout_{n};\n" for n in copied if (t := registry.structure_type(n)))
    return header, source + "    default: return NULL;\n    }\n}\n"


class Packet:
    """C text that keeps a command's arguments, and gives them to the driver later."""

    def __init__(self, name: str, command: Element, chained: list[str]) -> None:
        self.name = name
        self.params = fields(command, "param")[1:]
        self.arguments = "".join(f", {p.name}" for p in self.params)
        self.declarations = "".join(f", {p.declaration}" for p in self.params)
        self.arrays = [p for p in self.params if p.pointers and (p.length or p.type not in chained)]
        self.size = "sizeof *a" + "".join(f" + ARENA_ALIGN({self.bytes(p)}) + 8" for p in self.arrays)

    @staticmethod
    def bytes(array: Field) -> str:
        if array.type.startswith("VkMultiDraw"):
            return f"(drawCount ? (drawCount - 1) * (size_t)stride + sizeof *{array.name} : 0)"
        return f"{1 if array.type == 'void' else f'sizeof *{array.name}'} * {array.length or 1}"

    def replay(self) -> str:
        members = "".join(f" {p.declaration.removeprefix('const ') if '[' in p.declaration else p.declaration};"
                          for p in self.params)
        return f"struct {self.name} {{{members} }};\n" \
               f"static void replay_{self.name}(const struct command_buffer *cmd, const void *data)\n{{\n" \
               f"    const struct {self.name} *a = data;\n" \
               f"    cmd->vk->Cmd{self.name}(cmd->handle{self.arguments.replace(', ', ', a->')});\n}}\n"

    def fill(self, room: str) -> str:
        text = f"    struct {self.name} *a = {room};\n    if (a) {{\n"
        if self.arrays:
            text += "        char *room = packet_room(a, sizeof *a);\n"
        for p in self.params:
            if p in self.arrays:
                text += f"        a->{p.name} = packet_array(&room, {p.name}, {self.bytes(p)});\n"
            elif p.pointers:
                text += f"        a->{p.name} = deep_copy(&cmd->arena, &layout_{p.type}, {p.name});\n"
            elif "[" in p.declaration:
                text += f"        memcpy(a->{p.name}, {p.name}, sizeof a->{p.name});\n"
            else:
                text += f"        a->{p.name} = {p.name};\n"
        return text + "    }\n"

    def entry_point(self, body: str) -> str:
        return f"static VKAPI_ATTR void VKAPI_CALL layer_Cmd{self.name}(VkCommandBuffer handle{self.declarations})\n" \
               f"{{\n    struct command_buffer *cmd = command_buffer_of(handle);\n{body}}}\n"

    def call(self, handle: str = "handle") -> str:
        """An entry point passes on its own `handle`, so that the driver need not wait for the look-up of `cmd`."""
        return f"cmd->vk->Cmd{self.name}({handle}{self.arguments});\n"


def state_entry_point(packet: Packet, number: int) -> str:
    first = next((p.name for p in packet.params if p.name.startswith("first") or p.name == "faceMask"), "0")
    count = packet.arrays[0].length if packet.arrays and first != "0" else "0"
    flags = "PACKET_NOT_FOR_HUD" if packet.name in NOT_FOR_HUD else "0"
    body = packet.fill(f"state_keep(cmd, STATE_KEY(STATE_PLAIN + {number}, {first}, {count}), {flags}, "
                       f"replay_{packet.name}, {packet.size})")
    if packet.name in NOTED_STATE:
        body += f"    state_note_{packet.name}(cmd{packet.arguments});\n"
    return packet.replay() + packet.entry_point(f"{body}    {packet.call()}")


def draw_entry_point(packet: Packet) -> str:
    indirect = "VkDrawIndexedIndirectCommand" if "Indexed" in packet.name else "VkDrawIndirectCommand"
    instance = "(struct first_instance){firstInstance}" if ", firstInstance" in packet.arguments else \
        f"(struct first_instance){{0, buffer, offset + offsetof({indirect}, firstInstance)}}"
    room = f"cmd->drawing.hud ? defer_draw(cmd, replay_{packet.name}, {packet.size}) : NULL"
    kept = packet.call("cmd->handle")
    slow = f"__attribute__((noinline))\nstatic void classify_{packet.name}(struct command_buffer *cmd" \
           f"{packet.declarations})\n{{\n    draw_prepare(cmd, {instance});\n{packet.fill(room)}" \
           f"    if (!cmd->drawing.skipped)\n        {kept}" \
           f"    if (!cmd->drawing.again)\n        return;\n" \
           f"    draw_prepare_again(cmd);\n    {kept}}}\n"
    journal = f"JOURNAL_FUNCTION({packet.name});\n"
    return packet.replay() + slow + journal + packet.entry_point(
        f"    if (UNLIKELY(cmd->awaits_journal))\n        journal_{packet.name}(handle{packet.arguments});\n"
        f"    else if (draw_is_usual(cmd))\n        {packet.call()}"
        f"    else\n        classify_{packet.name}(cmd{packet.arguments});\n")


def capture_entry_point(packet: Packet) -> str:
    begins = "true" if packet.name.startswith("Begin") else "false"
    return packet.replay() + packet.entry_point(
        f"    if (!capture_is_deferred(cmd, {begins})) {{\n        {packet.call()}        return;\n    }}\n"
        + packet.fill(f"defer_capture(cmd, replay_{packet.name}, {packet.size})"))


def command_entry_points(registry: Registry) -> str:
    carried = registry.commands_of(registry.features + registry.carried)
    chained = [name for name in registry.copied_structs() if registry.structure_type(name)]
    source = '#include "vulkan/cmd/deferred.h"\n#include "vulkan/cmd/draw.h"\n#include "vulkan/cmd/journal.h"\n' \
             '#include "vulkan/cmd/untouched.h"\n'
    intercepted: list[str] = []
    for full_name, command in registry.commands.items():
        name = full_name.removeprefix("vkCmd")
        if full_name not in carried or name == full_name:
            continue
        packet = Packet(name, command, chained)
        if name.startswith("Draw"):
            source += draw_entry_point(packet)
        elif name.endswith("TransformFeedbackEXT"):
            source += capture_entry_point(packet)
        elif command.get("tasks") == "state" and not re.search(NOT_PLAIN_STATE, name):
            source += state_entry_point(packet, len(intercepted))
        else:
            continue
        intercepted.append(name)
    entries = "".join(f"ENTRY_POINT(Cmd{n}), " for n in intercepted)
    return source + "const struct entry_point generated_entry_points[] = {" + entries + "{0}};\n"


def uncarried_entry_points(registry: Registry) -> str:
    """For an untouched device: see cmd/untouched.h."""
    names = registry.commands_of(registry.watched) - registry.commands_of(registry.features + registry.carried)
    source = entries = ""
    for name in sorted(name.removeprefix("vkCmd") for name in names if name.startswith("vkCmd")):
        packet = Packet(name, registry.commands[f"vkCmd{name}"], [])
        note = "untouched_note_work" if re.match(DRAWS_OR_TRACES, name) else "untouched_note_command"
        if name != "BindShadersEXT" and registry.commands[f"vkCmd{name}"].findtext("proto/type") == "void":
            source += packet.entry_point(f"    {note}(cmd);\n    {packet.call()}")
            entries += f"ENTRY_POINT(Cmd{name}), "
    return source + "const struct entry_point uncarried_entry_points[] = {" + entries + "{0}};\n"


def journal_functions(name: str, command: Element, copied: list[str]) -> str:
    """The entry point of a command that may be in a secondary command buffer's pass: see cmd/journal.h."""
    params = fields(command, "param")[1:]
    arguments = "".join(f", {p.name}" for p in params)
    head = f"(VkCommandBuffer handle{''.join(f', {p.declaration}' for p in params)})\n{{\n"
    call = f"((PFN_vkCmd{name})atomic_load_explicit(&handler_of_{name}, memory_order_relaxed))(handle"
    text = f"static VKAPI_ATTR void VKAPI_CALL driver_{name}{head}" \
           f"    command_buffer_of(handle)->vk->Cmd{name}(handle{arguments});\n}}\n" \
           f"static _Atomic PFN_vkVoidFunction handler_of_{name} = (PFN_vkVoidFunction)driver_{name},\n" \
           f"    route_of_{name} = (PFN_vkVoidFunction)driver_{name};\n"
    if re.search(JOURNALED_AS_STATE, name):
        body = f"    uint32_t sequence = cmd->sequence;\n    {call}{arguments});\n" \
               "    journal_add_state(cmd, sequence);\n"
    else:
        members = "".join(f" {p.declaration.removeprefix('const ') if '[' in p.declaration else p.declaration};"
                          for p in params)
        text += f"struct kept_{name} {{{members or ' char none;'} }};\n" \
                f"static void repeat_{name}(VkCommandBuffer handle, const void *data)\n{{\n" \
                f"    const struct kept_{name} *a = data;\n    (void)a;\n" \
                f"    {call}{arguments.replace(', ', ', a->')});\n}}\n"
        body = f"    struct kept_{name} *a = journal_add(cmd, repeat_{name}, sizeof *a);\n    if (a) {{\n" \
               + "".join(f"        {journal_copy(p, copied)}\n" for p in params) + f"    }}\n    {call}{arguments});\n"
    return text + f"JOURNAL_FUNCTION({name});\nVKAPI_ATTR void VKAPI_CALL journal_{name}{head}" \
                  "    struct command_buffer *cmd = command_buffer_of(handle);\n    cmd->awaits_journal = false;\n" \
                  f"{body}    cmd->awaits_journal = cmd->journal.end;\n}}\n" \
                  f"static VKAPI_ATTR void VKAPI_CALL enter_{name}{head}" \
                  f"    {call.replace('handler_of', 'route_of')}{arguments});\n}}\n"


def journal_copy(param: Field, copied: list[str]) -> str:
    name = param.name
    if param.type == "VkPipelineLayout":
        return f"journal_hold(cmd, a->{name} = {name});"
    if "[" in param.declaration:
        return f"memcpy(a->{name}, {name}, sizeof a->{name});"
    if not param.pointers:
        return f"a->{name} = {name};"
    if param.type in copied:
        return f"a->{name} = journal_copy_structures(cmd, &layout_{param.type}, {name}, {param.length or 1});"
    return f"a->{name} = arena_copy(&cmd->arena, {name}, {Packet.bytes(param)});"


def journal_table(registry: Registry) -> str:
    carried = registry.commands_of(registry.features + registry.carried)
    names = [name.removeprefix("vkCmd") for name, command in registry.commands.items()
             if name in carried and command.get("renderpass") in ("inside", "both")
             and "secondary" in command.get("cmdbufferlevel", "") and name not in NOT_JOURNALED]
    copied = registry.copied_structs()
    source = "".join(journal_functions(name, registry.commands[f"vkCmd{name}"], copied) for name in names)
    rows = "".join(f'    {{"vkCmd{n}", (PFN_vkVoidFunction)enter_{n}, (PFN_vkVoidFunction)journal_{n}, '
                   f'(PFN_vkVoidFunction)driver_{n}, &handler_of_{n}, &route_of_{n}, '
                   f'{int(bool(re.fullmatch(JOURNALED_BY_HANDLER, n)))}}},\n' for n in names)
    return f"{source}const struct journal_command journal_commands[] = {{\n{rows}    {{0}}}};\n"


def main() -> None:
    vk_xml, tables_h, tables_c, entry_points_c = sys.argv[1:]
    registry = Registry(vk_xml)
    parts = [dispatch_tables(registry), name_tables(registry), layout_tables(registry)]
    Path(tables_h).write_text('#pragma once\n#include "vulkan/core/copy.h"\n' + "".join(h for h, _ in parts))
    Path(tables_c).write_text('#include "vk_tables.h"\n' + "".join(c for _, c in parts))
    Path(entry_points_c).write_text(command_entry_points(registry) + uncarried_entry_points(registry) +
                                    journal_table(registry))


if __name__ == "__main__":
    main()
