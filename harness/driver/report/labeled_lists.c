#include "report/labeled_lists.h"

#include "util/strings.h"

struct labeled_list {
    char *label;
    GPtrArray *items;
};

static void free_list(void *data)
{
    struct labeled_list *list = data;
    g_free(list->label);
    g_ptr_array_unref(list->items);
    g_free(list);
}

GPtrArray *labeled_lists_new(void)
{
    return g_ptr_array_new_with_free_func(free_list);
}

static struct labeled_list *find_or_add_list(GPtrArray *lists, const char *label)
{
    for (unsigned i = 0; i < lists->len; i++)
        if (g_str_equal(((struct labeled_list *)lists->pdata[i])->label, label))
            return lists->pdata[i];
    struct labeled_list *list = g_new(struct labeled_list, 1);
    *list = (struct labeled_list){g_strdup(label), strings_new()};
    g_ptr_array_add(lists, list);
    return list;
}

void labeled_lists_add_item(GPtrArray *lists, const char *label, const char *item)
{
    strings_add_unique(find_or_add_list(lists, label)->items, g_strdup(item));
}

void labeled_lists_format_lines(const GPtrArray *lists, const char *separator, GPtrArray *lines)
{
    for (unsigned i = 0; i < lists->len; i++) {
        const struct labeled_list *list = lists->pdata[i];
        g_autofree char *items = strings_join(list->items, separator);
        strings_add_printf(lines, "%s: %s", list->label, items);
    }
}
