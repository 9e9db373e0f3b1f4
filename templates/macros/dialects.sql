{# Each warehouse's way to say a few things. #}
