#include "report/walkthrough.h"

#include "report/labeled_lists.h"
#include "util/strings.h"
#include "util/text.h"

/* A diagram of this width fits the screen of a phone. */
enum { CELLS_PER_LINE = 32 };

static void add_diagram(Document *document, struct snapshot_space_list spaces)
{
    int label_width = 0;
    for (size_t i = 0; i < spaces.count; i++)
        if (*spaces.items[i].cells)
            label_width = MAX(label_width, (int)strlen(spaces.items[i].label));
    g_autoptr(GString) diagram = g_string_new(NULL);
    for (size_t i = 0; i < spaces.count; i++) {
        const struct snapshot_space *space = &spaces.items[i];
        if (!*space->cells)
            g_string_append_printf(diagram, "%s\n", space->label);
        for (size_t offset = 0; offset < strlen(space->cells); offset += CELLS_PER_LINE)
            g_string_append_printf(diagram, "%-*s |%.*s|\n", label_width,
                                   offset ? "" : space->label, CELLS_PER_LINE,
                                   space->cells + offset);
    }
    document_add_code(document, diagram->str);
}

static const struct snapshot_object *find_object(const struct heap_snapshot *snapshot,
                                                 const char *name)
{
    for (size_t i = 0; i < snapshot->objects.count; i++)
        if (g_str_equal(snapshot->objects.items[i].name, name))
            return &snapshot->objects.items[i];
    return NULL;
}

/* `after` is NULL if the object no longer exists. Empty if it has not moved. */
static struct text describe_change(const struct snapshot_object *before,
                                   const struct snapshot_object *after)
{
    if (!after)
        return text_printf("Reclaimed");
    if (get_integer(before->address) == get_integer(after->address))
        return NO_TEXT;
    if (g_str_equal(before->space_label, after->space_label))
        return text_printf("Moved within %s", after->space_label);
    double age = get_number(after->age);
    return text_printf("Moved from %s to %s%s", before->space_label, after->space_label,
                       age > get_number(before->age) ? text_printf(", now of age %.0f", age).text
                                                     : "");
}

static void list_changes(GPtrArray *lines, const struct heap_snapshot *previous,
                         const struct heap_snapshot *snapshot)
{
    g_autoptr(GPtrArray) names_by_change = labeled_lists_new();
    for (size_t i = 0; i < previous->objects.count; i++) {
        const struct snapshot_object *before = &previous->objects.items[i];
        struct text change = describe_change(before, find_object(snapshot, before->name));
        if (*change.text)
            labeled_lists_add_item(names_by_change, change.text, before->name);
    }
    if (names_by_change->len == 0)
        strings_add_printf(lines, "No named object has moved, or been reclaimed");
    labeled_lists_format_lines(names_by_change, " ", lines);
}

static void list_object_states(GPtrArray *lines, struct snapshot_object_list objects)
{
    g_autoptr(GPtrArray) names_by_state = labeled_lists_new();
    for (size_t i = 0; i < objects.count; i++)
        if (is_true(objects.items[i].is_marked))
            labeled_lists_add_item(names_by_state, "Marked", objects.items[i].name);
    for (size_t i = 0; i < objects.count; i++)
        if (is_true(objects.items[i].is_rooted))
            labeled_lists_add_item(names_by_state, "Held by roots", objects.items[i].name);
    labeled_lists_format_lines(names_by_state, " ", lines);
}

static struct text describe_reference_state(const struct snapshot_reference *reference)
{
    bool has_note = reference->note && *reference->note;
    return text_printf("References%s%s",
                       is_true(reference->is_stale) ? " that hold an old address" : "",
                       has_note ? text_printf(" (%s)", reference->note).text : "");
}

static void list_references(GPtrArray *lines, struct snapshot_object_list objects)
{
    g_autoptr(GPtrArray) references_by_state = labeled_lists_new();
    for (size_t i = 0; i < objects.count; i++) {
        const struct snapshot_object *object = &objects.items[i];
        if (object->reference.target_name)
            labeled_lists_add_item(
                references_by_state, describe_reference_state(&object->reference).text,
                text_printf("%s→%s", object->name, object->reference.target_name).text);
    }
    labeled_lists_format_lines(references_by_state, " ", lines);
}

static void add_snapshot(Document *document, struct heap_snapshot_list snapshots, size_t index)
{
    const struct heap_snapshot *snapshot = &snapshots.items[index];
    document_add_heading(document, 2, "%zu. %s", index + 1, snapshot->title);
    document_add_paragraph(document, "%s", snapshot->text);
    add_diagram(document, snapshot->spaces);
    g_autoptr(GPtrArray) lines = strings_new();
    if (snapshot->pause_name && *snapshot->pause_name)
        strings_add_printf(lines, "In a GC log: %s", snapshot->pause_name);
    if (index > 0)
        list_changes(lines, &snapshots.items[index - 1], snapshot);
    list_object_states(lines, snapshot->objects);
    list_references(lines, snapshot->objects);
    document_add_list(document, lines);
}

void walkthrough_write(Document *document, const struct explanation *explanation)
{
    g_autofree char *flags = string_list_join(explanation->flags, " ");
    document_add_paragraph(
        document,
        "A small program runs on the real collector, in a heap of %s%s%s. A root is a variable of "
        "the program. An object is alive while a root leads to it, and garbage after that. Each "
        "picture, and the list under it, is read from the heap. One character is %s:",
        format_bytes(get_integer(explanation->heap_bytes)).text, *flags ? " with " : "", flags,
        format_bytes(get_integer(explanation->object_bytes)).text);
    document_add_code(document, "A  a live object\n"
                                "a  the same, as garbage\n"
                                ":  nameless garbage\n"
                                ">  an old copy of one that moved\n"
                                ".  free");
    for (size_t i = 0; i < explanation->snapshots.count; i++)
        add_snapshot(document, explanation->snapshots, i);
}
