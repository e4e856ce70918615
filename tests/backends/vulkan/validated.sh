#!/bin/sh
# validated.sh COMMAND...: runs it under Khronos's validation layer, with the checks of
# synchronization on, and fails if the layer has anything to say or did not run.
set -eu
if [ ! -e /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]; then
    echo "# skipped: Vulkan's validation layer is not installed (vulkan-validationlayers)"
    exit 77
fi
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cat >"$folder/vk_layer_settings.txt" <<END
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = $folder/log
khronos_validation.report_flags = error,warn,info
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
END
status=0
VK_LAYER_SETTINGS_PATH=$folder VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "$@" || status=$?
if grep -E 'Validation (Error|Warning)' "$folder/log"; then
    exit 1
fi
if [ "$status" = 0 ] && ! grep -q 'Layer Active' "$folder/log"; then
    echo "the validation layer did not run"
    exit 1
fi
exit "$status"
