/** What a user lets a guest have of the host: folders, libraries and environment variables. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.support.access;

import org.apiguardian.api.API;
