<?php
$database = parse_url(getenv('SITE_DATABASE'));
define('DB_HOST', "{$database['host']}:{$database['port']}");
define('DB_USER', $database['user']);
define('DB_PASSWORD', rawurldecode($database['pass']));
define('DB_NAME', substr($database['path'], 1));
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp' . getenv('SITE_PORT') . '_';

define('WP_HOME', 'http://127.0.0.1:' . getenv('SITE_PORT'));
define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);

// Not in the plugin, so that they hold from the first line of the installation.
function wp_mail() {
    return true;
}
$wp_filter['pre_http_request'][10][] = [
    'function' => fn() => new WP_Error('http_request_not_executed', 'This site makes no requests.'),
    'accepted_args' => 0,
];

require_once ABSPATH . 'wp-settings.php';
