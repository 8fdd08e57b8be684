use passlink_gold as _;
use passlink_test_passes as _;
