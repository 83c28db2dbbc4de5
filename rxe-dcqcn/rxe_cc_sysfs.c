// SPDX-License-Identifier: GPL-2.0
/* /sys/class/infiniband/NAME/cc/: a file for each parameter of each set. */
#include "rxe.h"

#define RXE_CC_MAX_FILES	(RXE_CC_SETS * RXE_CC_MAX_PARAMS)

struct rxe_cc_file {
	struct device_attribute attr;
	const struct rxe_cc_param *param;
	unsigned int set;
};

static struct rxe_cc_file files[RXE_CC_MAX_FILES];
static struct attribute *attrs[RXE_CC_MAX_FILES + 1];

const struct attribute_group rxe_cc_group = {
	.name = "cc",
	.attrs = attrs,
};

static ssize_t param_show(struct device *device, struct device_attribute *attr, char *buf)
{
	struct rxe_dev *rxe = rdma_device_to_drv_device(device, struct rxe_dev, ib_dev);
	struct rxe_cc_file *file = container_of(attr, struct rxe_cc_file, attr);
	struct net_device *ndev = ib_device_get_netdev(&rxe->ib_dev, 1);
	char text[RXE_CC_TEXT_SIZE];

	if (!ndev)
		return -ENODEV;
	rxe_cc_follow_link(rxe, ndev);
	dev_put(ndev);

	rxe_cc_param_format(file->param, READ_ONCE(rxe->cc.values[file->set][file->param->index]),
			    text);
	return sysfs_emit(buf, "%s\n", text);
}

/* A write can only return a number, so the log says what would have been right. */
static void explain(struct rxe_dev *rxe, const struct rxe_cc_param *param, const char *text)
{
	char allowed[4 * RXE_CC_TEXT_SIZE], min[RXE_CC_TEXT_SIZE], max[RXE_CC_TEXT_SIZE];
	int len = 0;

	if (param->words) {
		for (int i = 0; i <= param->max; i++)
			len += scnprintf(allowed + len, sizeof(allowed) - len, "%s, ",
					 param->words[i]);
	} else {
		rxe_cc_param_format(param, param->min, min);
		rxe_cc_param_format(param, param->max, max);
		scnprintf(allowed, sizeof(allowed), "a%s number from %s to %s, ",
			  param->unit == 1 ? " whole" : "", min, max);
	}
	ibdev_info(&rxe->ib_dev, "cc/%s takes %sor auto, not \"%*pE\"\n", param->name, allowed,
		   (int)strlen(text), text);
}

static ssize_t param_store(struct device *device, struct device_attribute *attr, const char *buf,
			   size_t count)
{
	struct rxe_dev *rxe = rdma_device_to_drv_device(device, struct rxe_dev, ib_dev);
	struct rxe_cc_file *file = container_of(attr, struct rxe_cc_file, attr);
	char copy[2 * RXE_CC_TEXT_SIZE];
	bool fits = strscpy(copy, buf) >= 0;
	const char *text = strim(copy);
	u64 value;
	int err;

	err = fits ? rxe_cc_param_parse(file->param, text, &value) : -EINVAL;
	if (err) {
		explain(rxe, file->param, text);
		return err;
	}

	rxe_cc_give(rxe, file->set, file->param->index, value);
	return count;
}

void rxe_cc_init_sysfs(void)
{
	struct rxe_cc_file *file = files;

	for (int set = 0; set < RXE_CC_SETS; set++) {
		for (int i = 0; i < rxe_cc_param_set(set)->count; i++, file++) {
			file->set = set;
			file->param = &rxe_cc_param_set(set)->params[i];
			sysfs_attr_init(&file->attr.attr);
			file->attr.attr.name = file->param->name;
			file->attr.attr.mode = 0644;
			file->attr.show = param_show;
			file->attr.store = param_store;
			attrs[file - files] = &file->attr.attr;
		}
	}
}
